#!/usr/bin/env bash
# Every kernel under compute-sanitizer's memcheck and racecheck.
set -euo pipefail

run=("$1/gpubench" -c tests/configs/kernels.json --no-managed --quiet -o /dev/null)
code=0
"${run[@]}" || code=$?
((code != 4)) || exit 77
command -v compute-sanitizer >/dev/null || exit 77

for tool in memcheck racecheck; do
    compute-sanitizer --tool "$tool" --error-exitcode 1 "${run[@]}"
done
