#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
cd "$scratch"

made_up run.json 'row("split") += {status: "skipped", reason: " =1+1;@x \"a\",\nb"}
    | row("pool").us.time += {low: null, high: null}'

exits 0 gpubench export run.json --format csv
prints '"ceiling_us","count","from","size","time_us","time_low_us","time_high_us","copies"'
prints '"kernel","ok",,true,"time",1024000,1000,1000,"pinned",,1100,1097.8,1102.2,1'
prints "\" '=1+1;'@x \"\"a\"\", b\""
[[ $(wc -l <out) == 5 ]] || fail "not a heading and four rows"

exits 0 gpubench export run.json --format gbench
holds out '.context.caches == [] and (.benchmarks | length) == 6'
holds out '.benchmarks[1] | .name == "rows/count=1000/kernel_median" and .run_type == "aggregate"
    and .real_time == 1100 and .cpu_time == 1100 and .time_unit == "us"'

exits 0 gpubench export - --format github <run.json
holds out '.[0] | .name == "rows/count=1000/kernel" and .value == 1100 and .range == "± 2.200"'
holds out 'length == 3 and (.[2] | has("range") | not)'

exits 0 gpubench export run.json --format bencher -o bencher.json
holds bencher.json '."buffers/separate".latency == {value: 260000, lower_value: 259480, upper_value: 260520}'
holds bencher.json '."buffers/pool" == {latency: {value: 130000}}'

made_up beside.json 'row("kernel").us += {stall: (times(5).us.time | .median = -2 | .low = -4), cpu: times(9000).us.time}'
exits 0 gpubench export beside.json --format csv
prints ',1100,1097.8,1102.2,-2,-4,5.01,9000,8982,9018,1'
exits 0 gpubench export beside.json --format gbench
holds out '.benchmarks[3] | [.real_time, .stall, .cpu_time] == [1100, -2, 9000]'
exits 0 gpubench export beside.json --format github
holds out '.[1] | .value == 1100 and (.extra | endswith("; stall -2.000 us; cpu 9000.000 us"))'
exits 0 gpubench export beside.json --format bencher
holds out '."rows/count=1000/kernel" | map_values(.value) == {latency: 1100000, stall: -2000, cpu: 9000000}'

# compare.py's mean is that of each file's repetitions. Here two rows slow by 3% and 14%, and the fast
# one takes more rounds than before.
made_up old.json '.cases |= .[:1]'
made_up new.json '.cases |= .[:1] | (row("split") |= scale(1.03)) | (row("kernel") |= scale(1.14))
    | row("kernel").us.time.rounds |= . + . + .'
for run in old new; do gpubench export $run.json --format gbench; done | jq -s . >both.json
holds both.json 'map([.benchmarks[] | select(.run_type != "aggregate").real_time | log] | add / length)
    | (.[1] - .[0] | exp) - (1.03 * 1.14 | sqrt) | fabs < 1e-6'
made_up stall.json '.cases[0].rank_by = "stall" | row("kernel").us.stall = times(-20).us.time'
exits 0 gpubench export stall.json --format gbench
holds out '.benchmarks[0] | [.real_time, .stall] == [980, -20]'

# Several files, with their labels and memory.
made_up copy.json '.cases |= .[:1] | .environment.labels = {commit: "c1"}'
made_up alloc.json '.cases |= .[1:] | .environment.labels = {host: "=h", commit: "c2"}
    | row("pool").counters.reserved_bytes = 83886080'
exits 0 gpubench export copy.json alloc.json copy.json
prints '"copies","reserved_bytes","file","labels.commit","labels.host"'
prints ',1,,"copy.json","c1",'
prints ",1,83886080,\"alloc.json\",\"c2\",\"'=h\""
[[ $(wc -l <out) == 7 ]] || fail "not a heading and six rows"
exits 0 gpubench export copy.json alloc.json --format gbench
holds out '.benchmarks | .[0].label == "commit=c1" and .[6].label == "host==h, commit=c2"
    and .[6].reserved_bytes == 83886080'
exits 0 gpubench export copy.json alloc.json --format github
holds out '(.[0].extra | endswith("; commit=c1")) and .[4].name == "buffers/pool (reserved)" and .[4].value == 83886080'
exits 0 gpubench export copy.json alloc.json --format bencher-v1
holds out 'length == 4 and (."buffers/pool" | map(.measures | map_values(.value)))
    == [{latency: 130000, reserved_bytes: 83886080}]'
for format in gbench github bencher; do
    exits 2 gpubench export copy.json old.json --format $format
    says 'copy.json and old.json both have the row rows/count=1000/split'
    [[ ! -s out ]] || fail "a refused export was written"
done
exits 2 gpubench export copy.json absent.json
says absent.json

made_up long.json '.cases[0].id = "x" * 1024'
exits 2 gpubench export long.json --format bencher -o bencher.json
says 'at most 1024 bytes'
holds bencher.json 'length == 3'
exits 2 gpubench export run.json -o ./run.json

made_up emulated.json '.environment.emulated = true'
exits 0 gpubench export emulated.json --format github
holds out 'all(.name | startswith("emulated/"))'
