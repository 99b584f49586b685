# shellcheck shell=bash
# Sourced by the tests of `gpubench run`, which work in the scratch folder.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

cd "$scratch"
export TMPDIR=$scratch

# One quick case, and then one of many rounds.
quick='{"name": "quick", "suite": "copy", "strategies": ["split", "merged"], "params": {"count": 3, "size": 100}}'
echo "{\"measure\": {\"rounds\": 1}, \"benchmarks\": [$quick]}" >small.json
echo "{\"measure\": {\"rounds\": 1}, \"benchmarks\": [$quick,
    {\"name\": \"long\", \"suite\": \"copy\", \"measure\": {\"rounds\": 1000}, \"params\": {\"count\": [3, 4, 5]}}]}" >long.json

# with NAME=VALUE COMMAND...: runs the command with that setting of the emulated device.
with() { (export "GPUBENCH_EMULATOR_$1" && "${@:2}"); }
