#!/usr/bin/env bash
# What `profile` records: exact counts and bytes, at the right lines.
# shellcheck source=tests/profile/profiling.sh
source "$(dirname "$0")/profiling.sh"

exits 0 record all.json.gz "$subject" every-kind driver pooled-and-managed batch no-work
says "uses managed memory"
[[ $(<"$scratch/out") == played ]] || fail "the program's output changed"
sed -n '/^all.json.gz\|^gpubench:/d; /subject.cu:/p' "$scratch/err" >live
list all.json.gz
has_site "$(at malloc)" cudaMalloc alloc 1 65536
has_site "$(at pitch)" cudaMallocPitch alloc 1 5120
has_site "$(at pin)" cudaHostAlloc pin 1 8192
has_site "$(at pageable)" cudaMemcpy upload 7 700
has_site "$(at pinned)" cudaMemcpyAsync upload 7 1400
has_site "$(at wait)" cudaStreamSynchronize wait 7 null
has_site "$(at within)" cudaMemcpyAsync device-copy 1 300
has_site "$(at rows)" cudaMemcpy2DAsync upload 1 1000
has_site "$(at box)" cudaMemcpy3DAsync download 1 192
has_site "$(at register)" cudaHostRegister pin 1 4096
has_site "$(at unregister)" cudaHostUnregister unpin 1 4096
has_site "$(at unpin)" cudaFreeHost unpin 1 8192
has_site "$(at free)" cudaFree free 1 65536
has_site "$(at pooled)" cudaMallocAsync alloc 1 600
has_site "$(at managed)" cudaMallocManaged alloc 1 700
has_site "$(at driver-malloc)" cuMemAlloc alloc 1 4096
has_site "$(at driver-copy)" cuMemcpyHtoD upload 1 1000
holds sites.json "any(.sites[]; .site == \"$(at constructor)\" and .function == \"app::Buffer::Buffer\")"

# Neither the driver's calls under the runtime's count, nor calls that failed or were captured.
holds sites.json '[.sites[] | select(.call == "cuMemAlloc" or .kind == "device-copy") | .calls] == [1, 1, 1]'
holds sites.json '([.sites[] | select(.kind == "alloc") | .calls] | add) ==
                  ([.sites[] | select(.kind == "free") | .calls] | add)'

# The file reads back as the sites that were shown.
exits 0 gpubench sites all.json.gz
[[ -s live ]] || fail "no site was shown"
while read -r row; do
    tr -s ' ' <"$scratch/out" | grep -qF -- "$(tr -s ' ' <<<"$row")" || fail "not read back: $row"
done <live

gzip -dc all.json.gz >all.json
calls() { echo "[.traceEvents[] | select(.name == \"$1\") | .args]"; }
holds all.json "$(calls cudaMemcpy) | map([.from, .to]) | .[-2:] == [[\"Device\", \"Pinned\"], [\"Device\", \"Pageable\"]]"
holds all.json "$(calls cudaMemcpy) | .[1].pieces[0][1] - .[0].pieces[0][1] == 100"
holds all.json "$(calls cudaMemcpy3DAsync)[0] | [.height, .depth, .from_pitch, .to_pitch] == [4, 3, 64, 16]"
holds all.json "($(calls cudaLaunchKernel) | map(.correlation)) == ($(calls kernel) | map(.correlation))"
holds all.json '[.traceEvents[] | select(.cat == "user_annotation").name] == ["app::\"load\"\n"]'
holds sites.json 'all(.sites[]; .operator == null)'
holds all.json "$(calls kernel) | length == 7"
holds all.json "$(calls Memset) | length == 1"
if grep -q cudaMemcpyBatchAsync "$subject"; then
    has_site "$(at batch)" cudaMemcpyBatchAsync upload 1 192000
    holds all.json "$(calls cudaMemcpyBatchAsync)[0].pieces | length == 12000 and .[-1][1] - .[0][1] == 32 * 11999"
fi
! grep -qF -e "$TMPDIR" -e "$PATH" all.json || fail "the trace holds the environment"

# Threads that come and go. Most of these copies have no record from the GPU, and count all the same.
exits 0 record threads.json.gz "$subject" threads
says "only the first ones are timed on the GPU"
list threads.json.gz
has_site "$(at upload)" cudaMemcpy upload 24000 240000
gzip -dc threads.json.gz >threads.json
holds threads.json '[.traceEvents[] | select(.name == "cudaMemcpy")]
                    | (map(.tid) | unique | length == 6) and all(.args.from == "Pageable")'
holds threads.json '[.traceEvents[] | select(.cat == "gpu_memcpy")] | length > 0 and length < 1000'

# Each process counts, after exec too; a fork of one that uses CUDA does not.
exits 0 record many.json sh -c "$subject forks & $subject driver $subject driver; wait"
list many.json
has_site "$(at upload)" cudaMemcpy upload 11 110
has_site "$(at driver-copy)" cuMemcpyHtoD upload 2 2000

# No call is lost to a sudden end.
exits 137 record killed.json "$subject" every-kind killed
exits 0 record quick.json "$subject" every-kind quick-exit
for trace in killed.json quick.json; do
    list $trace
    has_site "$(at pinned)" cudaMemcpyAsync upload 7 1400
    has_site "$(at free)" cudaFree free 1 65536
done

# Without debug information a site is its function, and without symbols an address.
objcopy --strip-debug "$subject" plain
exits 0 record plain.json ./plain driver
says "-g"
list plain.json
has_site driver cuMemAlloc alloc 1 4096
strip plain
exits 0 record stripped.json ./plain every-kind
list stripped.json
holds sites.json '[.sites[] | select(.call == "cudaMemcpyAsync") | .site] | unique | length == 2 and all(startswith("plain+0x"))'

echo 'void pass_on(void (*call)(void)) { call(); }' >library.c
cc -g -shared -fPIC library.c -o library.so
exits 0 record library.json "$subject" library
holds library.json 'any(.traceEvents[].args; .function == "pass_on" and .line == 1)'

for name in one two three four five; do
    cp library.c $name.c
    cc -g -shared -fPIC $name.c -o $name.so
done
exits 0 record libraries.json "$subject" libraries
says "was changed or removed after it ran"
holds libraries.json '[.traceEvents[].args | select(.function == "pass_on").file | sub(".*/"; "")] == ["one.c", "three.c"]'

# A GPU has one number in a trace, whatever each process calls it.
exits 0 record ranks.json sh -c "for gpu in 4 6 4; do CUDA_VISIBLE_DEVICES=\$gpu $subject driver; done"
for category in cuda_driver gpu_memcpy; do
    holds ranks.json "[.traceEvents[] | select(.cat == \"$category\" and (.name | test(\"HtoD\"))).args.device] == [0, 1, 0]"
done

cp "$subject" rebuilt
exits 0 record rebuilt.json sh -c './rebuilt driver && echo >>rebuilt'
says "rebuilt was changed or removed after it ran"
