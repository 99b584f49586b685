#!/usr/bin/env bash
# From the command to the advice, on the example.
# shellcheck source=tests/profile/profiling.sh
source "$(dirname "$0")/profiling.sh"

before=$build/tests/profile/example_before
line_of() { echo "before.cu:$(grep -nF "$1" "$checkout/examples/profile/before.cu" | cut -d: -f1)"; }
allocation=$(line_of 'cudaMalloc((void **)&clusters')
upload=$(line_of 'cudaMemcpy(clusters')

exits 0 "$before" 4
mv "$scratch/out" plain
exits 0 gpubench profile -o before.json.gz -- "$before" 4
cmp plain "$scratch/out" || fail "the program's output changed"
says "What to change"
says "$upload (process): no advice, since an emulated"
[[ -z $(ls -A "$TMPDIR") ]] || fail "temporary files are left"

# The benchmarks are the program's own bursts.
result=$(echo results/example-before-*.json)
holds "$result" "any(.config.benchmarks[]; .site == \"$upload (process)\" and .traced.calls == 4082 and .traced.bursts == 4)"
holds "$result" "any(.config.benchmarks[]; .site == \"$allocation (process)\" and .suite == \"alloc\")"
holds "$result" 'all(.cases[].strategies[]; .status != "failed")'

exits 0 record after.json.gz "$build/tests/profile/example_after" 4
cmp plain "$scratch/out" || fail "after.cu gives another result"
exits 1 gpubench compare after.json.gz before.json.gz
prints "cudaMalloc at $allocation"
prints "cudaMemcpy at $upload"

# They are measured on the program's GPU, even if the program chose it.
for mig in "" GPUBENCH_EMULATOR_MIG=1; do
    rm -r results
    exits 0 env CUDA_VISIBLE_DEVICES=1 $mig "$build/gpubench-emulated" profile -- "$subject" choose-gpu "$before" 3
    holds results/subject-*[0-9].json '.environment.gpu == "Emulated device 5"'
done

# A hangup while they are measured leaves nothing behind.
"$build/gpubench-emulated" profile -o hangup.json -- "$before" 3 >/dev/null 2>hangup.txt &
until compgen -G "$TMPDIR/*/example-before.json" >/dev/null; do kill -0 $!; sleep 0.01; done
kill -HUP $!
exits 0 wait $!
[[ -z $(ls -A "$TMPDIR") ]] || fail "a hangup left temporary files"

# What happens once, and quickly, is not worth a change.
exits 0 gpubench profile -- "$subject" driver
says "need no change"

# Advice needs no room in the working folder.
rm -r results
touch results
exits 0 gpubench profile -- "$before" 3
says "saved the trace in $TMPDIR/gpubench-"
says "What to change"
exits 0 gzip --test "$TMPDIR"/*/example-before-*.trace.json.gz
