#!/usr/bin/env bash
# The options of `gpubench run`, where its result goes, and its exit codes.
root=$PWD
# shellcheck source=tests/cli/running.sh
source "$(dirname "$0")/running.sh"

# A plain run.
exits 0 gpubench -c small.json -o r.json
prints merged
says "saved r.json"
holds r.json '.complete and .environment.emulated and ([.cases[].strategies[].verified] == [true, true])'
holds r.json '.environment | .concurrent_managed and .pageable_access == "none" and .integrated == false
    and (.cpus | test("^[0-9]"))'
for access in hmm ats; do
    GPUBENCH_EMULATOR_HOST_PAGE_TABLES=$([[ $access == ats ]] && echo 1 || echo 0) \
        exits 0 with PAGEABLE_MEMORY_ACCESS=1 gpubench -c small.json -o r.json --smoke
    holds r.json ".environment.pageable_access == \"$access\""
done

# Variables that change rows are recorded, and others are not.
GPUCOPY_TUNING='threads=1 gentle_blocks=3' OMP_WAIT_POLICY=passive CUDA_LAUNCH_BLOCKING='' SECRET=1 \
    exits 0 gpubench -c small.json -o r.json --smoke
holds r.json '.environment.variables | .GPUCOPY_TUNING == "threads=1 gentle_blocks=3" and .OMP_WAIT_POLICY == "passive"
    and (has("CUDA_LAUNCH_BLOCKING") or has("SECRET") | not)'
holds r.json ".environment.command | startswith(\"env 'GPUCOPY_TUNING=threads=1 gentle_blocks=3' \")"
exits 0 gpubench report r.json -o tuned
grep -q 'TUNING | threads=1' tuned/report.md || fail "the report lacks the variable"

# The options, and a config that gives the same ids again.
exits 0 with DEVICE_COUNT=2 gpubench run -c small.json -o '%h-%d-%%.json' --quiet --device 1 --seed 7 --no-bind \
    --set size=1KiB,2KiB,3KiB --only '*/merged' --skip '*3072*' --label commit=a=b --label $'note=\xff\n'
[[ ! -s out && ! -s err ]] || fail "--quiet printed something"
mv "$HOSTNAME-1-%.json" r.json
holds r.json '.environment | .device == 1 and .seed == 7 and .numa_node == null and .labels == {commit: "a=b", note: "?\n"}'
holds r.json '[.cases[] | .params.size, .strategies[].name] == [1024, "merged", 2048, "merged"]'
holds r.json '.environment.command | contains("--seed 7") and (contains("label") | not)'
exits 0 gpubench show r.json
jq .config r.json >again.json
exits 0 gpubench -c - -o - <again.json
ids='[.cases[] | .id, .strategies[].name]'
holds out "$ids == $(jq -c "$ids" r.json)"
says merged

# Standard output by another name gets the result alone, after what it already holds.
echo '"before"' >log
gpubench -c small.json -o /dev/stdout >>log 2>err
exits 0 jq -se 'length == 2 and .[0] == "before" and .[1].complete' log
gpubench export r.json -o /dev/stderr 2>>log
[[ $(head -n 1 log) == '"before"' && $(tail -n 1 log) == *'"merged"'* ]] || fail "the log was replaced"

# Benchmarks that share a name make one table.
sed 's/"count": 3/"count": 4/' small.json >namesake.json
exits 0 gpubench -c small.json -c namesake.json -o r.json
[[ $(grep -cx quick out) == 1 ]] || fail "not one table"

cp small.json $'\xff.json'
exits 0 gpubench -c $'\xff.json' -o r.json
exits 0 gpubench show r.json

exits 0 with DRIVER_VERSION=0 gpubench -c small.json -c alloc --dry-run
prints /merged
prints /separate
[[ ! -e results ]] || fail "a dry run made a folder"

managed='.cases[0].strategies[] | select(.name == "managed") | .status'
exits 0 gpubench -c managed --smoke --no-managed -o r.json
holds r.json ".environment.no_managed and .environment.smoke and ($managed) == \"skipped\""
for value in 1 yes 0; do
    GPUBENCH_NO_MANAGED=$value exits 0 gpubench -c managed --smoke -o r.json
    holds r.json "(($managed) == \"ok\") == (\"$value\" == \"0\")"
done

# Bad input is found before the GPU is looked for.
refuses() {
    exits 2 with DRIVER_VERSION=0 gpubench "${@:2}"
    says "$1"
}
refuses 'did you mean "report"?' reprot
refuses 'did you mean "--help"?' help
refuses "run a config with -c" small.json
refuses "unknown option --smoek; did you mean --smoke?" --smoek
refuses "unknown option -z" --smoke -zq
refuses "unknown option -?" -é
refuses "--quiet takes no value" --qui=1
refuses "--help takes no value" --help=1
refuses "--seed needs a value" --seed
refuses "--seed is given twice" --seed 1 --seed 2
refuses 'unexpected "small.json"' run small.json
refuses "too few arguments" show
refuses "no config is given" --quiet
refuses '"missing.json" is neither a file nor one of the shipped configs' -c small.json -c missing.json
refuses "./alloc.json: cannot read" -c ./alloc.json
refuses "/alloc: cannot read" -c /alloc
refuses '"size"' -c small.json --set sise=1
refuses "seed" -c small.json --seed -1
refuses "device" -c small.json --device one
refuses "expected KEY=VALUE" -c small.json --label commit
refuses "given twice" -c small.json --label a=1 --label a=2
refuses "not valid UTF-8" -c small.json --label $'\xff=1'
refuses "% must be followed by" -c small.json -o 'r%'
refuses "cannot write" -c small.json -o small.json/r.json
refuses "would replace a config" -c small.json -o ./small.json
# shellcheck disable=SC2094 # that is the mistake
refuses "would replace a config" -c - -o small.json <small.json
install -D "$build/gpubench-emulated" tree/gpubench-emulated
install -D small.json tree/share/gpubench/configs/shipped.json
build=tree refuses "would replace a config" -c shipped -o tree/share/gpubench/configs/shipped.json
echo '{}' >thresholds.json
refuses "would replace a file of thresholds" compare r.json r.json --thresholds thresholds.json -o thresholds.json

# No usable GPU.
absent() {
    exits 4 with "$1" gpubench -c small.json "${@:3}"
    says "$2"
}
absent DRIVER_VERSION=0 "no NVIDIA driver"
absent DRIVER_VERSION=11040 "too old"
absent DEVICE_COUNT=0 "finds no device"
absent DEVICE_COUNT=1 "there is no device 1" --device 1
CUDA_VISIBLE_DEVICES='' exits 4 "$build/gpubench" -c small.json
says "no usable GPU"
[[ -z $(ls -A results) ]] || fail "a run that measured nothing left a file"

# Runs at once each get a default file of their own.
runs=()
for _ in 1 2 3 4; do
    gpubench -c small.json --quiet &
    runs+=($!)
done
for run in "${runs[@]}"; do wait "$run"; done
exits 0 gpubench -c small.json
[[ $(find results -type f | wc -l) == 5 ]] || fail "five runs left: $(ls -A results)"
for result in results/small-*.json; do holds "$result" .complete; done

# Every shipped config, and the awkward cases.
while read -r config; do
    exits 0 gpubench -c "$config" --smoke -o r.json
    holds r.json '.complete and all(.cases[]; any(.strategies[]; .verified))'
done < <(find "$root/configs" -name '*.json')

exits 0 gpubench -c "$root/tests/configs/awkward.json" -o r.json
holds r.json '.complete and all(.cases[].strategies[]; .verified or (.reason |
    test("^(only for|neither side is in|needs pieces of|needs the faces|needs CUDA 12.8)|cannot access|a fixed list|be pinned")))'
