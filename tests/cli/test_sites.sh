#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

trace=$scratch/trace.json

# lists FILTER [FILE [ARGUMENT...]]: it is true of the sites. site(KIND) is the costliest of a kind.
lists() {
    exits 0 gpubench sites "${2:-$trace}" "${@:3}" --format json
    # shellcheck disable=SC2016 # jq expands these
    holds "$scratch/out" 'def site($kind): first(.sites[] | select(.kind == $kind));
                          def has_all($part): . == . + $part; '"$1"
}

runs() { python3 tests/support/made_up_program.py "$@" >"$trace"; }

# events FILTER: writes the events that jq makes. call, range and kernel take a start and a length.
events() {
    # shellcheck disable=SC2016
    jq -n 'def range($cat; $name; $ts; $dur): {$cat, $name, $ts, $dur, pid: 1, tid: 1};
           def call($name; $ts; $dur): range("cuda_runtime"; $name; $ts; $dur);
           def function($name): range("python_function"; $name; 0; 1000);
           def kernel($ts; $dur): range("kernel"; "work"; $ts; $dur);
           [('"$1"')]' >"$trace"
}

# The host reads a value after each kernel of 2 ms, and takes 1 ms to launch the next.
runs 4 'launch(2000)
        copy("down", 4)
        think(1000)'
lists 'site("download") | has_all({site: "app.cu:2", function: "main", call: "cudaMemcpy", calls: 4,
       bytes: 16, memory: "pinned", repeats: true}) and .host_us > 8000 and (.idle_us / 3000 | . > 1 and . < 1.02)'
lists 'site("wait") | has_all({site: "app.cu:4", bytes: null, repeats: false})'
exits 0 gpubench sites "$trace"
grep -qzP '(?s)Calls that repeat.*app.cu:2 \(main\).*Calls that do not repeat.*app.cu:4' "$scratch/out" || fail "not apart"

# A long wait for a busy GPU costs nothing, and so ranks below a short allocation beside an idle one.
runs 3 'malloc(4096)
        launch(9000)
        wait()'
lists '.sites[0].kind == "alloc" and .sites[0].idle_us == 300 and (site("wait") | .host_us > 27000 and .idle_us < 30)'
# What the host does after a short wait would have starved the GPU anyway.
runs 3 'launch(10); wait(); think(5000)'
lists 'site("wait").idle_us < 100'
# Two threads that wait at once do not make the GPU idle twice.
events 'call("cudaMalloc"; 0; 100), (call("cudaMallocHost"; 50; 100) | .tid = 2), kernel(150; 10)'
lists '[.sites[].idle_us] == [100, 50] and .length_us == 160'

# Allocations in the first step alone are a warm-up.
runs 5 'for i in range(9 * (step == 0)): malloc(256, 256 * i + 256); launch(5)
        launch(5)'
lists 'site("alloc") | has_all({calls: 9, bursts: 9, repeats: false})'

# A wrapper shows its callers, and the standard library's frames are passed over.
wrapper='within=(("Buffer::Buffer", "/src/buffer.h", 9), ("std::make_unique<Buffer>", "/usr/include/c++/12/memory", 3))'
runs 2 "malloc(100, 4096, $wrapper); free(4096)
        malloc(200, 4096, $wrapper); malloc(300, 8192, $wrapper); free(4096); free(8192)"
lists '.peak_bytes.device == 500 and (site("alloc") | has_all({site: "buffer.h:9", bytes: 1200,
       callers: [{site: "app.cu:2", calls: 4}, {site: "app.cu:1", calls: 2}]}))'
lists '[.sites[] | select(.kind == "free").bytes] | add == 1200'
exits 0 gpubench sites "$trace"
prints "from app.cu:2"

# The first call starts CUDA. Pinning that takes as long for its size is no such start.
runs 3 'malloc(4096, us=200 if step else 250000); launch(5)'
lists 'site("alloc").host_us == 600 and .length_us > 250000 and any(.notes[]; test("CUDA initialization took 250 ms"))'
runs 3 'step or call("cuLibraryLoadData", 23000); malloc(4096, us=200 if step else 150000); launch(5)'
lists 'site("alloc").host_us == 600'
runs 1 'call("cudaHostAlloc", 60000, bytes=1 << 27); launch(5)'
lists 'site("pin").host_us == 60000'

# The site is the user's innermost frame; else a package's; else the operator, the range or the call.
wait='call("cudaStreamSynchronize_v3020"; 10; 5)'
operators='range("cpu_op"; "aten::item"; 5; 20), range("cpu_op"; "aten::_local_scalar_dense"; 6; 18)'
framework='function("torch/nn/modules/module.py(7): _call_impl"), function("<built-in method item of Tensor>")'
package='(function("/env/site-packages/server/loop.py(3): serve") | .dur = 1001)'
user='(function("C:\\work\\train.py(14): log_norms") | .dur = 1002), (function("threading.py(9): run") | .dur = 1003)'
for case in "train.py:14|$user, $package, $framework, $operators" "loop.py:3|$package, $framework, $operators" \
    "aten::item|$framework, $operators"; do
    events "$wait, ${case#*|}"
    lists ".sites | length == 1 and (.[0] | has_all({site: \"${case%%|*}\", operator: \"aten::item\",
           call: \"cudaStreamSynchronize\", idle_us: null}))"
done
events "$wait"', range("user_annotation"; "level 1 of fp16"; 0; 20), call("cudaStreamSynchronize"; 30; 5),
        range("user_annotation"; "level 22 of fp16"; 25; 20), call("cudaStreamSynchronize"; 50; 1)'
lists '[.sites[] | [.site, .calls]] == [["level # of fp16", 2], ["cudaStreamSynchronize", 1]]'
lists 'any(.notes[]; test("with_stack=True")) and any(.notes[]; test("no records from the GPU"))'
# A range outlasts the function that opened it, and another thread's frames are not the call's.
events "$wait"', range("python_function"; "a.py(1): enter"; 0; 3), range("user_annotation"; "load"; 2; 50),
        (function("b.py(2): other") | .tid = 2)'
lists '.sites[0].site == "load"'

# What starts a server's worker is no place in it, and a package's line is shown beside the user's.
events "$wait, $package"', (function("<string>(1): <module>") | .dur = 1002)'
lists '.sites[0].site == "loop.py:3"'
events "$wait, $package, $user"
lists '.sites[0] | has_all({site: "train.py:14", within: "loop.py:3"})'

# Threads have their own bursts, and any thread's launch ends one of copies that have no calls.
events 'call("cudaMalloc"; 0, 20; 5), (call("cudaMalloc"; 10, 30; 5) | .tid = 2)'
lists 'site("alloc") | has_all({calls: 4, bursts: 2, repeats: false})'
events '(0, 100, 200) | call("cudaLaunchKernel"; .; 5), {cat: "gpu_memcpy", name: "UVM HtoD", ts: (. + 9), dur: 1, args: {bytes: 4096}}'
lists 'site("migration").repeats'
# Work that is queued, and waits for another GPU, is no idle time of the host's making.
events '(call("cudaLaunchKernel"; 0; 5), kernel(900; 10) | .args.correlation = 1), call("cudaStreamSynchronize"; 30; 880)'
lists 'site("wait").idle_us == 0'

# Names stay text.
# shellcheck disable=SC2016 # the backquotes are text
events "$wait"', function("<b>|*x*\u001b.py(1): `f` \"g\"")'
# shellcheck disable=SC2016
lists '.sites[0].function == "`f` \"g\""'
exits 0 gpubench sites "$trace"
omits $'\e'
exits 0 gpubench sites "$trace" --format markdown
omits "<b>"
omits "|*x*"

# PyTorch's cudaMalloc gets its size from the tensor that follows.
memory='{name: "[memory]", ts: 20, pid: 1, tid: 1, args: {"Device Type": 1, Addr: 512, Bytes: 3000000}}'
events 'call("cudaMalloc"; 0; 10)'
lists 'site("alloc").bytes == null and any(.notes[]; test("profile_memory=True"))'
events 'call("cudaMalloc"; 0; 10), '"$memory"', {name: "[OutOfMemory]", ts: 30, args: {"Device Type": 1,
        Bytes: 7, "Total Reserved": 50, "Total Allocated": 30}}'
lists 'site("alloc").bytes == 20971520 and (.out_of_memory | has_all({asked_bytes: 7, unused_bytes: 20}))'
events "$memory"' | .args["Total Allocated"] = 8000000'
lists '.peak_bytes | has_all({allocator: 8000000, from_before: 5000000})'
events '{cat: "gpu_memcpy", name: "Memcpy", ts: 0, args: {bytes: 9, "copy kind": "HtoD", "src kind": "pinned",
         "dst kind": "device"}}'
lists 'site("upload") | has_all({bytes: 9, memory: "pinned", host_us: null})'

# A host that runs ahead ends its steps in microseconds; a step still takes the GPU's time.
runs 4 'copy("up", 2000000, blocks=False); launch(1800)'
exits 0 gpubench sites "$trace"
grep -qE 'pinned-to-device .* 10.0% +10.0%$' "$scratch/out" || fail "not a tenth of a step"

python3 tests/support/made_up_traces.py "$scratch" 3 nsys.sqlite nsys.csv snapshot.pickle
lists 'site("alloc") | has_all({site: "Buffer::Buffer(size_t)", call: "cudaMalloc", calls: 3, bytes: 12288})' \
    "$scratch/nsys.sqlite"
lists 'any(.sites[]; has_all({site: "batch #", kind: "upload", calls: 6}))' "$scratch/nsys.sqlite"
lists 'site("alloc").calls == 1' "$scratch/nsys.sqlite" --from 1ms --to 2ms
lists '.sites == []' "$scratch/nsys.sqlite" --device 3
lists 'all(.sites[]; .host_us == null) and any(.notes[]; test("no CUDA calls"))' "$scratch/nsys.csv"
lists '(.out_of_memory | has_all({site: "a.py:1", device: 1, asked_bytes: 1073741824, free_bytes: 1048576,
                                  unused_bytes: (2097152 - 1000)}))
       and (.peak_bytes | has_all({allocator: 3560, from_before: 1000}))
       and [.sites[] | [.site, .calls, .peak_bytes]] == [["a.py:1", 6, 2560], ["a.py:3", 0, 1000]]' \
    "$scratch/snapshot.pickle"
exits 0 gpubench import "$scratch/snapshot.pickle" -o /dev/null
sed -n 3p "$scratch/out" | grep -q "^GPU 1 ran out of memory at a.py:1" || fail "it does not lead the summary"

events '{name: "gpubench_profile", args: {version: 2}}'
exits 2 gpubench sites "$trace"
says "newer gpubench"
exits 2 gpubench sites "$trace" --format xml
says "--format"
