#!/usr/bin/env bash
# Users' kernels under the strategies of `layout` and `managed`: right ones, wrong ones, and pairs.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"
export GPUBENCH_EMULATOR_PAGEABLE_MEMORY_ACCESS=1

echo '{"measure": {"rounds": 1}, "benchmarks": [
    {"suite": "layout", "params": {"width": 9, "height": 3, "depth": 2}},
    {"suite": "managed", "params": {"width": 9, "height": 3, "depth": 2, "exchanges": 2, "readback": "30%"}}]}' >c.json
run() { gpubench -c c.json -o r.json --set "kernel=$1" --plugin kernels.so "${@:2}"; }

# only STATUS NAME...: those rows have the status, and every other is verified.
only() {
    local found
    found=$(jq -r '[.cases[].strategies[] | select(.verified | not) | .status, .name] | join(" ")' r.json)
    [[ $found == "$(for name in "${@:2}"; do echo "$1 $name"; done | xargs)" ]] || fail "not verified: $found"
}

for kernel in twice split; do
    exits 0 run $kernel
    only skipped
done
holds r.json '.cases[0] | .id == "layout/width=9/height=3/depth=2/kernel=split" and .bytes == 54 * (3 + 1 + 8) + 3
    and (.params | has("type") or has("code") | not)'
exits 0 gpubench report r.json -o report
jq .config r.json >again.json
exits 0 gpubench -c again.json --plugin kernels.so --dry-run
prints layout/width=9/height=3/depth=2/kernel=split/chunks
for kernel in interior near; do
    exits 0 run $kernel
    only skipped explicit-overlap
done
holds r.json '.cases[1].strategies[2].reason | test(".slicing.")'
exits 0 run flat
only skipped pitched repitch padded rows rows-single chunks explicit-overlap

# Without concurrent access, the host must not touch managed memory while a kernel of `open` runs.
GPUBENCH_EMULATOR_CONCURRENT_MANAGED_ACCESS=0 exits 0 run prepares --only '*/managed'
only skipped

# Slices cover arrays of several MiB, by rows and by elements.
exits 0 run twice,split --only '*/explicit-overlap' --set width=5003 --set height=67 --set depth=2 --set exchanges=1 --set readback=90%
only skipped

for example in jacobi gemv; do
    exits 0 gpubench -c c.json --plugin $example.so --set kernel=$example --set width=131 -o r.json
    only skipped explicit-overlap
done

# A parameter that the kernel has no use for is no part of its ids.
exits 0 gpubench -c layout -c managed --plugin jacobi.so --set kernel=add,jacobi --dry-run
prints kernel/width=2047/height=2048/kernel=add/code=tuned/linear
prints kernel/width=2047/height=2048/kernel=jacobi/linear
omits kernel=jacobi/code
says '"touch" is ignored for kernels that do not use it'
exits 0 gpubench -c c.json --plugin jacobi.so --dry-run
says "add --set kernel=jacobi"
exits 2 gpubench -c c.json --set kernel=jacobi --dry-run
says 'unknown value "jacobi"'
exits 0 gpubench list layout --plugin kernels.so
prints "Pixels to planes"
exits 0 run interior --only 'managed/*/explicit' --set height=1 --set depth=1
holds r.json '.cases[0].verdict.note | test("one row")'

# fails_everywhere KERNEL REASON
fails_everywhere() {
    exits 3 run "$1" --skip '*/explicit-overlap'
    holds r.json "all(.cases[].strategies[]; .status == \"failed\" and (.reason | test(\"$2\")))"
}
fails_everywhere writes-nothing "writes nothing to out.0."
fails_everywhere default-stream "writes nothing to out.0. on the stream that it is given"
fails_everywhere skips-border "leaves 6 of the 54 elements of out.0. unwritten.*writes_part"
fails_everywhere adds-to-output "a different out.0. when it runs again"
fails_everywhere adds-to-sum "wrong data"
fails_everywhere far-interior "at element 1 of row 0"
fails_everywhere changes-input "a different out.0. when it runs again"
fails_everywhere inexact "where the reference gives"
fails_everywhere far "at element 0 of row 0 of out.0., [0-9.]+ where the reference gives [0-9.]+$"
fails_everywhere idle "wrong data"
says "linear failed: wrong data: at element 0 of row 0 of out[0], which was not written"

exits 3 run writes-padding --only layout
only failed pitched repitch padded
says "padded failed: wrong data: it wrote into the padding"
exits 3 run ignores-pitch --only layout
only failed pitched repitch padded rows rows-single chunks
says "pitched failed: wrong data: at element 0 of row 1 of out[0]"
exits 3 run works-once --only layout
only failed rows rows-single chunks
exits 0 run works-once --set width=13
holds r.json 'all(.cases[].strategies[]; .reason == "not for rows of 13")'

# A lost context costs its row, and a crash before any trial its case.
exits 3 run loses-context --skip '*/rows*' --skip '*/explicit-overlap'
only failed chunks
says "cudaErrorLaunchFailure destroyed the CUDA context"
exits 3 run split --only layout --set width=666,5
holds r.json '.complete and all(.cases[0].strategies[]; .reason | test("outside any trial")) and all(.cases[1].strategies[]; .verified)'

# A dry run calls `shape` too, and survives it.
exits 3 run split --only layout --set width=5,666 --dry-run
says "layout/width=666/height=3/depth=2/kernel=split: the kernel's \`shape\` crashed (Aborted)"
exits 3 run split --only layout --set width=667 --dry-run --timeout 1
says "had not returned after 1.00 s"

# Two builds take turns under each strategy, and the newer must give the older one's outputs.
cp kernels.so same.so
exits 0 run add,twice --against same.so --only '*/linear' --only '*/zero-copy'
holds r.json '[.cases[] | [.strategies[] | select(.verified).name]] ==
    [["linear"], ["linear", "linear@base"], ["zero-copy"], ["zero-copy", "zero-copy@base"]]'
exits 5 gpubench compare r.json --force
prints "2 undecided"
exits 3 gpubench -c c.json --set kernel=twice --plugin kernels-changed.so --against kernels.so --only '*/pitched' --only '*/managed' -o r.json
only failed pitched managed
says "where the older build gives"
exits 3 gpubench compare r.json --force
exits 2 gpubench -c c.json --plugin kernels.so --against same.so
says "same.so has no row"
exits 2 gpubench -c c.json --plugin kernels.so --against jacobi.so
says "no --plugin has a kernel with the same name"
