#!/usr/bin/env bash
# The paired gate: real turns on the emulated device, and then files with made-up times.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"
# shellcheck source=tests/cli/made_up.sh
source "$checkout/tests/cli/made_up.sh"

uploads '"split", "mine"' 200 '"max_time": "20s"'
exits 0 gpubench -c c.json --plugin slower.so --against routine.so --threshold 50% -o run.json
says "gpubench compare run.json --threshold 50%"
holds run.json '[.cases[0].strategies[] | .name, .verified] == ["split", true, "mine", true, "mine@base", true]'
holds run.json '[.cases[0].strategies[].us.time.rounds | length] | .[0] == 6 and .[1] >= 16 and .[1] == .[2]'
holds run.json '[.environment.plugins[].base] == [false, true] and .config.benchmarks[0].strategies == ["split", "mine"]'
exits 5 gpubench compare run.json
says "emulated"
exits 1 gpubench compare run.json --force --threshold 50%
prints "Regression: 1 slower."
exits 0 gpubench report run.json -o report

exits 2 gpubench -c c.json --plugin slower.so --against routine.so --skip '*/mine' -o none.json
says 'routine.so has no row'

uploads '"mine"'
exits 0 gpubench -c c.json --plugin slower.so --against routine.so -o default.json
holds default.json '.config.benchmarks[0].measure.max_time == "4s"'
holds run.json '.config.benchmarks[0].measure.max_time == "20s"'

# pair CODE FILTER [OPTION...]: the filter changes two builds that take the same time.
# shellcheck disable=SC2016 # the variable is jq's
pair() {
    made_up pair.json 'def build($name): ran($name; 100) + {summary: ""} | .us.time.rounds |= . + .;
        .cases[0].strategies += [build("mine"), build("mine@base")] | '"$2"
    exits "$1" gpubench compare pair.json "${@:3}"
}
pair 0 .
prints "No regression: 1 unchanged."
pair 0 'row("mine") |= scale(0.5)'
prints "1 faster"
pair 0 'row("mine") |= scale(1.03)'
pair 1 'row("mine") |= scale(1.03)' --threshold 1% --format json
holds out '.paired and (.rows[0] | .id == "rows/count=1000/mine" and .ratio.median == 1.03)'
echo '{"*/mine": "ignore"}' >limits.json
pair 5 'row("mine") |= scale(3)' --thresholds limits.json
says "nothing was tested"
pair 0 'row("mine") |= scale(3) | .cases[1].strategies += [build("other"), build("other@base")]' --thresholds limits.json
prints "1 unchanged, 1 ignored"

# What both builds meet cancels, and what scatters between them decides nothing.
# shellcheck disable=SC2016 # the variable is jq's
drift='.us.time.rounds |= [range(length) as $i | .[$i] * (1 + $i % 3)]'
pair 1 "(row(\"mine\"), row(\"mine@base\")) |= ($drift) | row(\"mine\") |= scale(1.1)"
pair 5 "row(\"mine\") |= ($drift)" --format junit
prints 'errors="1"'
# Ten times slower in every sixth round, which the centre of the ratios does not show.
long='(row("mine"), row("mine@base")).us.time.rounds |= [., ., ., ., ., . | .[]]'
pair 5 "$long | row(\"mine\").us.time.rounds[range(0; 72; 6)] *= 10"
prints "its mean is 2.39x that of its older build"
pair 5 'row("mine").us.time.rounds |= .[:7]'
prints "too few rounds"
prints "raise max_time in the config (or rounds"

# Stalls may be zero or less, and are set against a plain copy's 1,000 us.
stalls() { echo ".cases[0].rank_by = \"stall\" | row(\"mine@base\") |= (.us.stall = .us.time | .us.stall.rounds[] = -3)
    | row(\"mine\") |= (.us.stall = .us.time | .us.stall.rounds[] = $1)"; }
pair 0 "$(stalls 20)"
cp pair.json gentle.json
pair 1 "$(stalls 300)"
exits 1 gpubench compare gentle.json pair.json --format json
holds out '[.rows[] | select(.change == "slower") | .base_us, .new_us] == [20, 300]'

pair 3 'row("mine") += {status: "failed", reason: "wrong data"}'
pair 3 'row("mine@base") += {status: "failed", reason: "wrong data"}'
prints "its older build failed"
pair 3 'row("mine@base") += {status: "failed", reason: "crashed"} | row("mine") += {status: "skipped", reason: "ended"}'
prints "its older build failed: crashed"
pair 0 '.environment.shared_by_plugins = "/opt/libwork.so"'
prints "share code that is not compared: /opt/libwork.so"
pair 5 'row("mine") += {status: "skipped", reason: "declined"}'
pair 5 'del(row("mine"))'
prints "1 missing"
pair 5 '.complete = false'
pair 2 'del(row("mine@base"))'
