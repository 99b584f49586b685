#!/usr/bin/env bash
# `gpubench tune` prints a text that the library takes.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

GPUCOPY_TUNING="of another day" exits 0 gpubench tune --smoke
says "the numbers say nothing of any GPU"
tuning=$(<"$scratch/out")
[[ $tuning =~ ^engine_bytes=[0-9]+\ staged_bytes=[0-9]+\ gentle_blocks=[0-9]+$ ]] || fail "not a tuning"

echo '{"measure": {"rounds": 1}, "benchmarks": [{"suite": "copy", "strategies": ["auto"],
  "params": {"count": 9, "size": 100, "from": "pinned", "to_layout": "shuffled"}}]}' >"$scratch/auto.json"
run() { gpubench -c "$scratch/auto.json" -o "$scratch/r.json"; }
GPUCOPY_TUNING=$tuning exits 0 run
holds "$scratch/r.json" '.cases[0].strategies[0].counters.copies == 1'
GPUCOPY_TUNING=engine_bytes=1 exits 0 run
holds "$scratch/r.json" '.cases[0].strategies[0].counters.copies == 9'
GPUCOPY_TUNING=engine_bytes=many exits 3 run
says GPUCOPY_TUNING

exits 2 gpubench tune --device first
GPUBENCH_EMULATOR_DEVICE_COUNT=0 exits 4 gpubench tune
GPUBENCH_EMULATOR_FAIL_CALL=60 exits 3 gpubench tune --smoke
[[ ! -s $scratch/out ]] || fail "a failed tuning printed a text"
