#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/made_up.sh
source "$(dirname "$0")/made_up.sh"

result=$scratch/result.json

# advises [FILTER]: shows a result of 100 MB of blocking uploads, which took 40 ms here. In a trace of
# 200 ms and ten steps they ran for 20 ms, and the GPU idled for 60 ms more. Only the advice is kept.
advises() {
    # shellcheck disable=SC2016 # jq expands these
    made_up "$result" '
        def traced: .config.benchmarks[0].traced;
        def rows($us): .cases[0].strategies = ($us | to_entries | map(ran(.key; .value)));
        rows({"split-sync": 40000, split: 30000, "register-split": 10000, auto: 4000, graph: 3000})
        | .cases[0] += {bytes: 1e8, ceiling: times(2000), verdict: {baseline: "split-sync", winners: ["auto"]}}
        | .config.benchmarks = [{name: "rows", baseline: "split-sync",
            traced: {length: "200ms", bytes: 1e8, time: "20ms", exposed: "20ms", idle: "60ms",
                     steps: 10, step_time: "2ms", step_exposed: "2ms", step_idle: "6ms"}}]
        | '"${1:-.}"
    exits 0 gpubench show "$result"
    sed -n '/^What to change/,$p' "$scratch/out" | tr -s ' \n' ' ' >"$scratch/advice"
    mv "$scratch/advice" "$scratch/out"
}

# One call leaves 4 ms of the 80. The loop shrinks with its calls, to a quarter or three quarters.
advises
grep -qE 'at most 76.0 ms, 38% of the trace, 7.60 ms a step.*gpucopy.*10.0x.*at most 60.0 ms.*pin_memory.*synchronize before the host reads.*at most 20.0 ms.*non_blocking.*alternatives' \
    "$scratch/out" || fail "not the three changes, largest first"
omits graph
omits "No strategy explains"
exits 0 gpubench report "$result" -o "$scratch/site"
grep -qF '<code>gpucopy.copy(destinations, sources)</code>' "$scratch/site/index.html" || fail "not in the report"

advises 'row("auto") |= {name, status: "skipped"} | .cases[0].verdict.winners = ["graph"]'
prints pin_memory
omits gpucopy
advises 'traced += {exposed: "5ms", idle: "1ms"}'
prints "rows: saves at most 6.00 ms"
advises 'traced.bytes = 2e8' # the benchmark holds half of the copies
prints "at most 72.0 ms"
advises 'traced += {time: "8ms", exposed: "8ms", idle: "2ms"}' # from a faster machine
prints "at most 9.00 ms"

advises 'traced.length = "7s"'
prints "at most 76.0 ms"
omits pin_memory
advises 'traced.length = "8s"'
prints "rows: change nothing. The most to gain is 76.0 ms, under 1% of the trace."
advises 'rows({"split-sync": 2400, auto: 2390}) | traced += {time: "12ms", exposed: "12ms"}'
prints "rows: change nothing. No change on offer beats"
prints "ran at 8.33 GB/s in the trace; here the same calls reach 41.7 GB/s, and one plain copy 50.0. No strategy explains that"

advises '.cases[0].verdict.winners += ["split-sync"]'
prints "rows: change nothing. No change on offer beats"

# Nothing is concluded from what was not measured.
advises 'rows({"split-sync": 40000, graph: 3000}) | .cases[0].verdict.winners = ["graph"]'
prints "rows: no advice, since none of the changes on offer ran."
advises '.cases[0].bytes = 4096 | rows({"split-sync": 20, auto: 10})'
prints "rows: no advice, since it holds only 4 KiB of the trace's 95.4 MiB"
omits saves

# A trace does not time its allocations, so their saving is what was measured here.
advises '.cases[1] += {strategies: [ran("cached"; 9000), ran("pool"; 1000)], verdict: {baseline: "cached", winners: ["pool"]}}
         | .config.benchmarks += [{name: "buffers", baseline: "cached", traced: {length: "200ms"}}]'
grep -qE 'non_blocking.* buffers: saves at most 8.00 ms, 4.0% of the trace. Call .*cudaMallocAsync' \
    "$scratch/out" || fail "no allocator setting"

for obstacle in '.environment.emulated = true' 'del(row("split-sync"))' '.cases[0].rank_by = "submit"' \
    '.cases = [.cases[0], .cases[0] + {id: "rows/other"}]'; do
    advises "$obstacle"
    prints "rows: no advice"
    omits "saves"
done
for without in 'del(traced)' 'traced = "damaged"'; do
    advises "$without"
    omits "What to change"
done
