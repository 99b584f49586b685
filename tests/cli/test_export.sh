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
holds out '.context.caches == [] and (.benchmarks | length) == 21'
holds out '.benchmarks[6] | .name == "rows/count=1000/kernel_median" and .run_type == "aggregate"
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
holds out '.benchmarks[13] | [.real_time, .stall, .cpu_time] == [1100, -2, 9000]'
exits 0 gpubench export beside.json --format github
holds out '.[1] | .value == 1100 and (.extra | endswith("; stall -2.000 us; cpu 9000.000 us"))'
exits 0 gpubench export beside.json --format bencher
holds out '."rows/count=1000/kernel" | map_values(.value) == {latency: 1100000, stall: -2000, cpu: 9000000}'

made_up long.json '.cases[0].id = "x" * 1024'
exits 2 gpubench export long.json --format bencher -o bencher.json
says 'at most 1024 bytes'
holds bencher.json 'length == 3'
exits 2 gpubench export run.json -o ./run.json

made_up emulated.json '.environment.emulated = true'
exits 0 gpubench export emulated.json --format github
holds out 'all(.name | startswith("emulated/"))'
