#!/usr/bin/env bash
# The library's examples, and its kernels under compute-sanitizer's memcheck and racecheck.
set -euo pipefail
cd "$1/tests/gpucopy"

./gpu_gpucopy_test_guest the_shape_chooses_the_method # exits 77 without a GPU
for example in gpu_example_*; do "./$example"; done
command -v compute-sanitizer >/dev/null || exit 77

for tool in memcheck racecheck; do
    sanitize=(compute-sanitizer --tool "$tool" --error-exitcode 1)
    ROUNDS=40 "${sanitize[@]}" ./gpu_gpucopy_test_bytes {pieces,rows,boxes}_match_memcpy
    "${sanitize[@]}" ./gpu_gpucopy_test_graphs graphs_outlive_later_calls_and_the_handle \
        a_replay_reads_device_indices_anew
done
