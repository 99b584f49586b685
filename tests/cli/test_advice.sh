#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/cli/made_up.sh
source "$(dirname "$0")/made_up.sh"

result=$scratch/result.json

# advises [FILTER]: shows a result of a burst of blocking uploads, 10 MB that took 4 ms here. A program
# of 200 ms made one in each of ten steps, at the same speed. Only the advice is kept.
advises() {
    # shellcheck disable=SC2016 # jq expands these
    made_up "$result" '
        def traced: .config.benchmarks[0].traced;
        def rows($us): .cases[0].strategies = ($us | to_entries | map(ran(.key; .value)));
        rows({"split-sync": 4000, split: 3000, "register-split": 1000, auto: 400, graph: 300})
        | .cases[0] += {bytes: 1e7, ceiling: times(200), params: {from: "pageable", to: "device"},
                        verdict: {baseline: "split-sync", winners: ["auto"]}}
        | .config.benchmarks = [{name: "rows", baseline: "split-sync", site: "train.py:8 (load)",
            traced: {language: "pytorch", length: "260ms", plain_length: "200ms", calls: 1000, bursts: 10,
                     bytes: 1e8, time: "20ms", exposed: "20ms", idle: "60ms", own: "40ms",
                     gain: "40ms", gain_as_one: "44ms", gain_async: "20ms", gain_async_most: "40ms",
                     steps: 10, step_time: "2ms", step_exposed: "2ms", step_idle: "6ms"}}]
        | '"${1:-.}"
    exits 0 gpubench show "$result"
    sed -n '/^What to change/,$p' "$scratch/out" | tr -s ' \n' ' ' >"$scratch/advice"
    mv "$scratch/advice" "$scratch/out"
}

# One call leaves 4 of the 44 ms. Pinned copies leave 10 of the 40, on the GPU.
advises
prints "train.py:8 (load): saves about 4.00 ms per step (2.96 ms to 5.40 ms), 20% of the run. Move them in one call: \`gpucopy.to"
grep -qE 'Alternatively: Pin the tensors.*Event.*synchronize\(\).*saves about 3.00 ms' "$scratch/out" ||
    fail "no second choice with its wait"
omits graph
omits cudaMemcpy
omits "does not explain that"
# The profiler may have cost less than was taken off, so the range ends at the recorded length.
advises 'traced += {plain_length: "42ms", length: "50ms"}'
prints "saves about 4.00 ms per step (2.96 ms to 5.00 ms)"
advises 'traced.language = "c"'
grep -qE 'gpucopy_pieces.*cudaStreamSynchronize.*cudaMallocHost.*cudaEventSynchronize' "$scratch/out" || fail "not C"
omits torch

advises 'row("auto") |= {name, status: "skipped"} | .cases[0].verdict.winners = ["graph"]'
prints pin_memory
omits gpucopy
advises 'traced += {gain: "10ms", gain_as_one: "10ms", gain_async: 0, gain_async_most: "10ms", doubt: "15%"}'
prints "saves about 900 us per step (600 us to 1.35 ms)"
advises 'traced += {own: "20ms", gain: "20ms", gain_as_one: "20ms", gain_async_most: 0}' # it is faster than the benchmark
prints "saves about 1.60 ms"
# Not waiting gains time where the copy itself is no faster, but only the driver's small copies can.
unwaited='rows({"split-sync": 4000, split: 4000}) | .cases[0].verdict.winners = ["split", "split-sync"]
          | traced += {gain_async: "40ms"}'
advises "$unwaited | traced.calls = 10000"
prints "this needs no wait"
advises "$unwaited | traced += {calls: 10000, host_assumed: \"yes\"}"
omits "needs no wait"
advises "$unwaited | traced += {calls: 10000, pattern: \"implicit\"}"
prints "This operator uploads"
advises 'traced.pattern = "implicit"'
prints "knows no change"
advises "$unwaited"
prints "no advice, since none of the alternatives ran."
advises 'traced.pattern = "scalars" | rows({"split-sync": 4000, merged: 40, auto: 30})
         | .cases[0].params = {from: "device", to: "pinned"}'
prints "torch.stack(values).tolist()"
omits gpucopy

advises 'traced.plain_length = "5s"'
prints "change nothing. The best alternative saves 40.0 ms, under 1% of the run."
advises 'rows({"split-sync": 240, auto: 239}) | traced += {time: "12ms", exposed: "12ms"}'
prints "change nothing. No alternative beats"
prints "ran at 8.33 GB/s in the trace; here the same calls reach 41.7 GB/s, and one plain copy 50.0. The way of copying does not explain that"
advises '.cases[0].bytes = 4096 | rows({"split-sync": 20, auto: 10})'
prints "no advice, since the benchmark holds only 4 KiB of the trace's 95.4 MiB"
omits saves

# Where a trace has no calls, or a config is of release 1.1, the range is wide.
advises '.config.benchmarks[0] |= del(.site) | traced |= {length, bytes, time, exposed, idle}'
prints "rows: saves about 74.0 ms (43.5 ms to 126 ms), 28% of the run"

# Sites come largest first, and their total is what they gain together.
# shellcheck disable=SC2016 # the backquotes are text
second='.cases[1] += {params: {memory: "device"}, verdict: {baseline: "separate", winners: ["pool"]}}
    | traced.together = "90%"
    | .config.benchmarks += [{name: "buffers", baseline: "separate", site: "<b>\"a\".cu:3 `x`",
        traced: {pattern: "reallocations", length: "260ms", plain_length: "200ms", calls: 200, bursts: 200,
                 own: "52ms", gain: "52ms", gain_async: "10ms", gain_async_most: "60ms", together: "90%"}}]'
advises "$second"
grep -qE 'cu:3 .x.: saves about 59.[78] ms.*once, before the loop.*cudaStreamSynchronize.*cudaMallocAsync.*train.py:8.*All changes together: saves about 89.8 ms' \
    "$scratch/out" || fail "not two sites and their total"
exits 0 gpubench report "$result" -o "$scratch/site"
tr -d '\n' <"$scratch/site/index.html" | grep -qE 'Call sites in the trace.*&lt;b&gt;.*What to change.*<code>gpucopy.to\(tensors, device\)</code>.*time now, and after.*Findings' ||
    fail "the report does not open with the sites, the advice and its figure"
grep -qF "all changes together" "$scratch"/site/figures/savings.svg || fail "no total in the figure"

# Migrations are set against explicit copies, also where managed memory may not run.
advises '.cases[0] += {suite: "managed", params: {width: 250000}, verdict: {baseline: "explicit-pinned", winners: ["explicit-pinned"]},
           strategies: [ran("explicit-pinned"; 500) | .us += {upload: times(20).us.time, download: times(30).us.time}]}
    | .config.benchmarks[0] += {baseline: "managed", traced: {pattern: "migrations", length: "10ms", calls: 16,
        bytes: 2e6, time: "1ms", back_calls: 8, back_bytes: 1e6, back_time: "1ms"}}'
prints "saves about 1.93 ms"
prints "16 migrations moved 1.91 MiB to the GPU in 1.00 ms, at 2.00 GB/s; explicit copies take 40.0 us here. 8 migrations"

for obstacle in '.environment.emulated = true' 'del(row("split-sync"))' '.cases[0].rank_by = "submit"' \
    '.cases = [.cases[0], .cases[0] + {id: "rows/other"}]'; do
    advises "$obstacle"
    prints "(load): no advice"
    omits "saves"
done
for without in 'del(traced)' 'traced = "damaged"'; do
    advises "$without"
    omits "What to change"
done
# A config that is written by hand ends with the same words, and no saving.
advises '.config.benchmarks[0] |= {name}'
prints "rows: Put the copies in a list, pass it to \`gpucopy_pieces\`"
omits saves
# They are the winner's, though a loser has words of its own.
advises '.config.benchmarks[0] |= {name} | .cases[0].verdict.winners = ["graph"]'
prints "a CUDA graph with one copy per piece"
omits gpucopy
# Over a sweep they are for the strategy that wins or ties most often, wherever it stands in a tie.
advises '.config.benchmarks[0] |= {name}
    | .cases = [(.cases[0] | .id += "/a" | .verdict.winners = ["graph", "auto"]), .cases[0]]'
prints "the strategy \`auto\`, which wins, ahead of the baseline, in 2 of 2 cases."
