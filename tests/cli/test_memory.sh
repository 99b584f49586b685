#!/usr/bin/env bash
# Memory in verdicts, figures and both gates.
# shellcheck disable=SC2016 # backquotes and jq's variables
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
cd "$scratch"

# The terminal wraps its sentences.
reads() { tr -s ' \n' ' ' <out | grep -qF -- "$1" || fail "standard output lacks: $1"; }
define='def holds($mib): .counters = {requested_bytes: 67108864, reserved_bytes: ($mib * 1048576)};
        def out_of_memory: {name, status: "skipped", reason: "out of memory at allocation 3 of 9, of 1 GiB"};'
allocators="$define"' .cases |= .[1:] | .cases[0] += {verdict: {baseline: "separate", winners: ["cached"]},
    strategies: [(ran("separate"; 260) | holds(128)), (ran("single"; 20) | holds(66)), (ran("pool"; 130) | holds(96)),
                 (ran("cached"; 2) | holds(80)), (ran("torch"; 40) | holds(68))]}'

shows() {
    made_up r.json "$allocators | $1"
    exits 0 gpubench show r.json
}
shows .
reads 'On memory, `single` and `torch` tie, reserving 66 MiB against 80 MiB for `cached`.'
reads '`cached` only shows the lowest possible cost'
reads '`torch` is the best, at 40.0 us. Allocate the buffers as PyTorch tensors, with `pin_memory=True` for pinned ones'
exits 0 gpubench report r.json -o report
grep -q '^1 [0-9] 130 .* 1.00663e+08 .*# pool' report/figures/*-tradeoff.dat || fail "no point for pool"
grep -q '>torch<' report/figures/*-tradeoff.svg || fail "the figure does not name torch"

shows 'row("torch") |= out_of_memory'
reads '`torch` runs out of memory.'
reads '`pool` is the best, at 130 us. Call `cudaMallocAsync'
shows 'row("pool") |= (.name = "mine" | .summary = "My own" | scale(0.1))'
reads '`mine` is the best'
shows 'del(row("separate", "pool", "torch"))'
reads 'No ready-made allocator ran'
shows '.cases[0].verdict.winners = ["single"] | del(row("cached")) | .cases[0].strategies[] |= holds(66)'
omits "lowest possible cost"
omits 'On memory'

shows '.cases[0].verdict.winners = ["rmm-arena"] | row("cached").name = "rmm-arena"'
reads 'Keep one `rmm::mr::arena_memory_resource'
reads 'An arena never grows'
omits 'This is the strategy `pool`'

shows '.cases[0] += {rank_by: "reserved_bytes", verdict: {baseline: "separate", winners: ["single", "torch"]}}'
reads 'reserving 66 MiB against 128 MiB for `separate`. On speed, `cached` wins.'
[[ $(awk '/ MiB/ && /x / {printf "%s ", $1}' out) == "single torch cached pool separate "* ]] || fail "not in order of memory"
shows '.cases += [.cases[0] | .id = "larger" | .params.size = 8192 | .strategies[1] |= holds(100)]'
reads 'On memory, `torch` reserves least in every case. The largest saving over `separate` is 62 MiB of 128 MiB, by `single` at size=4,096.'

echo '{"measure": {"rounds": 1}, "benchmarks": [{"suite": "alloc", "rank_by": "reserved_bytes", "baseline": "torch",
       "strategies": ["torch", "pool"], "params": {"replay": [100, 200, -1], "replay_streams": [0, 1]}}]}' >c.json
exits 0 gpubench -c c.json -o run.json
holds run.json '.cases[0] | .rank_by == "reserved_bytes" and .verdict.baseline == "pool"
                and .strategies[1].reason == "needs `--plugin torch`" and .strategies[0].counters.reserved_bytes > 0'
exits 2 gpubench -c c.json --set replay_streams=0,1,0 --dry-run
says 'one number for each allocation'
exits 0 gpubench -c c.json --set replay=5 --dry-run
omits replay_streams
sed -i 's/"alloc"/"copy"/; s/"baseline": "torch",//; s/"strategies".*/"params": {}}]}/' c.json
exits 2 gpubench -c c.json --dry-run
says reserved_bytes

# gate CODE FILTER [OPTION...]
made_up base.json "$allocators"
gate() {
    made_up new.json "$allocators | .environment.date = \"2026-01-02T00:00:00Z\" | $2"
    exits "$1" gpubench compare base.json new.json "${@:3}"
}
gate 1 'row("cached") |= holds(640)'
reads 'reserves 640 MiB, up from 80 MiB'
reads 'Regression: 1 larger'
gate 1 'row("cached") |= holds(640)' --format json
holds out '.rows[0] | [.change, .base_reserved_bytes, .new_reserved_bytes] == ["larger", 83886080, 671088640]'
gate 1 'row("cached") |= holds(640)' --format junit
prints '<failure message="larger'
gate 1 'row("cached") |= (holds(86) | scale(0.5))'
gate 0 'row("cached") |= holds(84)'
gate 0 'row("cached") |= holds(86)' --threshold 10%
gate 0 'row("cached") |= holds(82)' --threshold 1%
gate 1 'row("cached") |= holds(83)' --threshold 1%
echo '{"*/cached": "ignore"}' >ignore.json
gate 0 'row("cached") |= holds(640)' --thresholds ignore.json
gate 0 'row("pool") |= holds(66)'
reads 'down from 96 MiB'
gate 1 'row("pool") |= out_of_memory'
gate 0 'row("pool").counters.reserved_bytes = null'
reads 'its memory use could not be measured'
gate 5 'row("pool").counters.reserved_bytes = null | .cases[0].rank_by = "reserved_bytes"'

# A run that failed the gate, and is then among the baselines, hides nothing.
made_up failed.json "$allocators"' | .environment.date = "2026-01-01T12:00:00Z" | row("cached") |= holds(640)'
gate 1 'row("cached") |= holds(640)'
exits 1 gpubench compare base.json failed.json new.json

pair() {
    made_up pair.json "$define"' .cases |= .[1:] | .cases[0].strategies = [ran("mine", "mine@base"; 100) | .summary = "Mine"
        | .us.time.rounds |= . + . + . | holds(80)] | row("mine") |= '"$2"
    exits "$1" gpubench compare pair.json
}
pair 0 'holds(82)'
pair 1 'holds(640)'
reads 'reserves 640 MiB, up from 80 MiB'
pair 1 out_of_memory
