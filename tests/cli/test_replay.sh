#!/usr/bin/env bash
# PyTorch's allocations: from a snapshot to a config, and from a result to advice.
# shellcheck disable=SC2016 # backquotes and jq's variables
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
cd "$scratch"

reads() { tr -s ' \n' ' ' <out | grep -qF -- "$1" || fail "standard output lacks: $1"; }

# snapshot FREE_MIB: 10 MiB are held from before. Asking for 30 fails, with 20 more alive in 40 of
# segments. The program then frees those 20.
snapshot() {
    python3 - "$1" <<'END'
import pickle, sys
mib = 1 << 20
def event(time_us, action, size, **more):
    return {"action": action, "size": size * mib, "time_us": time_us, **more}
events = [event(1, "segment_alloc", 40, addr=100 * mib), event(2, "alloc", 8, addr=100 * mib, stream=0),
          event(3, "alloc", 20, addr=108 * mib, stream=77), event(4, "free_requested", 8, addr=100 * mib, stream=0),
          event(5, "oom", 30, stream=77, device_free=int(sys.argv[1]) * mib), event(6, "free_requested", 20, addr=108 * mib, stream=77)]
segments = [{"device": 0, "address": mib, "total_size": 10 * mib, "blocks": [{"size": 10 * mib, "state": "active_allocated"}]},
            {"device": 0, "address": 100 * mib, "total_size": 40 * mib, "blocks": [{"size": 40 * mib, "state": "inactive"}]}]
pickle.dump({"segments": segments, "device_traces": [events]}, open("job.pickle", "wb"))
END
    exits 0 gpubench import job.pickle -o job.json "${@:2}"
}
in_mib='.benchmarks | map({(.name): (.params | {replay: (.replay | map(if . > 0 then . / 1048576 else . end)), replay_streams,
                                               limit: ((.limit // 0) / 1048576)})}) | add'
snapshot 14
reads 'gpubench-build-plugin torch'
holds job.json "$in_mib"' == {allocations: {replay: [8, 20, -1, -2], replay_streams: [0, 1], limit: 0},
                              "out-of-memory": {replay: [8, 20, -1, 30], replay_streams: [0, 1, 1], limit: 54}}'
holds job.json 'all(.benchmarks[]; .baseline == "torch" and .traced.earlier_bytes == 10485760 and all(.strategies[]; . != "cached"))'
exits 0 gpubench -c job.json -o run.json
reads 'run `gpubench-build-plugin torch` once, and then `gpubench -c job.json --plugin torch`.'
omits PYTORCH_CUDA_ALLOC_CONF
holds run.json 'all(.config.benchmarks[]; .traced.fingerprint > 0)'
# Another limit is a fair question, but no longer the program's own failure.
exits 0 gpubench -c job.json --set limit=1GiB --only '*/pool' -o limited.json
jq .config limited.json | exits 0 gpubench -c - -o again.json
holds again.json '.config.benchmarks | map(has("traced")) == [true, false]'

# With room on the GPU, it was a memory fraction that refused.
snapshot 9000
holds job.json "$in_mib"' | ."out-of-memory".limit == 40'
snapshot 14 --to 2us
holds job.json '[.benchmarks[].name] == ["allocations"]'

advises() {
    made_up r.json '
        def holds($mib): .counters.reserved_bytes = $mib * 1048576 | .us.first = .us.time | .summary = "PyTorch";
        def skipped($reason): {name, summary, status: "skipped", $reason};
        def failure($mib): .cases[0].params.limit = $mib * 1048576 | .config.benchmarks[0].traced.pattern = "out-of-memory";
        .cases |= .[1:] | .cases[0] += {params: {replay: "9-0"}, bytes: 838860800, verdict: {baseline: "torch", winners: ["pool"]},
            strategies: [(ran("pool"; 5) | holds(810)), (ran("torch"; 10) | holds(1000)), (ran("torch-expandable"; 11) | holds(820))]}
        | .config.benchmarks = [{name: "buffers", baseline: "torch", traced: {language: "pytorch", length: "1s"}}] | '"$1"
    exits 0 gpubench show r.json
    sed -i -n '/^What to change/,$p' out
}
advises .
reads 'expandable segments reserve 180 MiB less. Run PyTorch with `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`.'
reads '820 MiB for 800 MiB of tensors, against 1,000 MiB for `torch`'
omits cudaMallocAsync
advises 'row("torch-expandable") |= holds(990)'
reads 'little or no memory'
omits PYTORCH_CUDA_ALLOC_CONF
advises 'row("torch-expandable") |= skipped("it declines")'
reads '`torch-expandable` did not run'
advises 'failure(900) | row("torch") |= skipped("out of memory at allocation 9 of 9")'
reads 'expandable segments avoid running out of memory in these calls. Run PyTorch with'
advises 'failure(900) | row("torch") |= skipped("out of memory") | row("torch-expandable") |= skipped("the calls fit once, in 820 MiB")'
reads 'expandable segments avoid'
advises 'failure(810) | row("torch", "torch-expandable") |= skipped("out of memory")'
reads 'would not help: within 810 MiB'
advises 'failure(700) | del(row("torch", "torch-expandable"))'
reads 'the tensors alone need 800 MiB, and there was room for 700 MiB'
advises 'failure(2000)'
reads 'the replay does not run out of memory as the program did'

# What an earlier release imported has `cached` as its baseline, which is not PyTorch's allocator.
advises '.cases[0] += {strategies: [ran("pool"; 5), ran("cached"; 50)], verdict: {baseline: "cached", winners: ["pool"]}}
         | .config.benchmarks = [{name: "buffers", baseline: "cached", traced: {length: "1ms"}}]'
reads "PyTorch's allocator was not measured"
omits saves
