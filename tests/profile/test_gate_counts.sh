#!/usr/bin/env bash
# `compare` on two traces.
# shellcheck source=tests/profile/profiling.sh
source "$(dirname "$0")/profiling.sh"

for change in base same moved longer malloc unpinned wait; do
    CHANGE=$change exits 0 record $change.json.gz "$subject" steps
done

for change in same moved longer; do
    exits 0 gpubench compare base.json.gz $change.json.gz --threshold 0
    prints "No regression"
done
prints "10 and 30 steps"

# names CHANGE ROW MARK: the gate fails, and blames that line alone.
names() {
    exits 1 gpubench compare base.json.gz "$1.json.gz" --format json -o gate.json
    prints "$(at "$3")"
    holds gate.json ".outcome == \"regression\" and
        (.rows[] | select(.id == \"$2\") | .change == \"more\" and [.sites[].site] == [\"$(at "$3")\"])"
}
names malloc step/alloc/calls added-malloc
holds gate.json '.rows[] | select(.id == "peak/device") | [.base, .new, .change] == [65536, 65792, "unchanged"]'
names unpinned step/pageable/bytes input
names wait step/wait/calls added-wait
holds gate.json '.rows[] | select(.id == "total/wait/calls") | [.base, .new] == [10, 20]'

exits 0 gpubench compare wait.json.gz base.json.gz
prints "2 less"
echo '{"*/wait/*": "ignore"}' >thresholds.json
exits 0 gpubench compare base.json.gz wait.json.gz --thresholds thresholds.json
exits 0 gpubench compare base.json.gz wait.json.gz --threshold 100%
exits 1 gpubench compare base.json.gz wait.json.gz --format junit -o gate.xml
exits 0 python3 -c 'import xml.etree.ElementTree as x; print(len(x.parse("gate.xml").findall(".//failure")))'
prints 2
exits 1 gpubench compare base.json.gz wait.json.gz --format markdown
prints "| step/wait/calls"

# Without steps, a cudaMalloc in the loop shows even under a threshold that the total stays within.
for change in base malloc; do
    gzip -dc $change.json.gz | grep -v user_annotation >unmarked-$change.json
done
echo '{"total/alloc/calls": "2000%"}' >thresholds.json
exits 1 gpubench compare unmarked-base.json unmarked-malloc.json --thresholds thresholds.json
prints total/alloc/temporary
prints "$(at added-malloc)"
omits step/

# Lines that moved down are no cause beside the one that is.
gzip -dc wait.json.gz | jq '(.traceEvents[] | select(.name == "stack_frame").args.line) += 1000' >shifted.json
exits 1 gpubench compare base.json.gz shifted.json --format json
holds "$scratch/out" '[.rows[].sites[].call] | unique == ["cudaDeviceSynchronize"]'

# made_up NAME STEPS STATEMENT...: writes NAME.json, and NAME-unmarked.json without its steps.
made_up() {
    python3 "$checkout/tests/support/made_up_program.py" "$2" "$(printf '%s\n' "${@:3}")" >"$1.json"
    jq 'del(.traceEvents[] | select(.cat == "user_annotation"))' "$1.json" >"$1-unmarked.json"
}

# A new line in the loop fails however many calls there were, unless the user gives a threshold.
busy='[(copy("up", 10**6, memory="Pageable"), launch(5), wait()) for _ in range(40)]'
made_up busy 8 "$busy" 'copy("up", 1000)'
made_up busy-wait 8 "$busy" 'copy("up", 1000)' 'wait()'
made_up busy-longer 12 "$busy" 'copy("up", 1000)' 'wait()'
made_up busy-unpinned 8 "$busy" 'copy("up", 1000, memory="Pageable")'
made_up busier 8 "${busy/40/41}" 'copy("up", 1000)'
made_up busy-moved 8 'think(1)' "${busy/40/41}" 'copy("up", 1000)'
for ending in .json -unmarked.json; do
    exits 1 gpubench compare busy{,-wait}$ending
    prints "cudaDeviceSynchronize at app.cu:3"
    exits 1 gpubench compare busy{,-unpinned}$ending
    prints "cudaMemcpy at app.cu:2"
    exits 0 gpubench compare busy{,-wait}$ending --threshold 5%
    exits 0 gpubench compare {busy,busier}$ending
    exits 0 gpubench compare busy{,-moved}$ending
done
exits 1 gpubench compare busy.json busy-longer.json
echo '{"*/wait/*": "5%"}' >thresholds.json
exits 0 gpubench compare busy.json busy-wait.json --thresholds thresholds.json

# Behind a wrapper, it is the caller that is named.
wrapped='malloc(64, within=[("Buffer::Buffer", "/src/buffer.h", 9)]), free()'
many="[($wrapped, launch(5)) for _ in range(40)]"
made_up wrapper 8 "$many" "step or ($wrapped)"
made_up wrapper-more 8 'think(1)' "$many" "step or ($wrapped)" "$wrapped"
for ending in .json -unmarked.json; do
    exits 1 gpubench compare wrapper{,-more}$ending --format json
    holds "$scratch/out" '[.rows[].sites[] | [.site, .called_by]] | unique == [["buffer.h:9", "app.cu:4"]]'
done
exits 1 gpubench compare wrapper{,-more}.json --format junit
prints "(Buffer::Buffer) called by app.cu:4, from 321 to 329"

# on_threads NAME STATEMENT...: each of two buffers belongs to a thread of its own.
on_threads() {
    made_up one-thread 1 "${@:2}"
    jq '(.traceEvents[] | select(.args.address == 4096).tid) = 2' one-thread.json >"$1.json"
}
first='malloc(1000)' second='malloc(1000, 4096)'
on_threads apart "$first" 'free()' "$second" 'free(4096)'
mv one-thread.json apart-on-one.json
on_threads together "$first" "$second" 'free()' 'free(4096)'
exits 0 gpubench compare apart.json together.json
exits 1 gpubench compare apart-on-one.json one-thread.json
prints peak/device
on_threads leaky "$first" "$second" 'free(4096)'
exits 1 gpubench compare apart.json leaky.json
prints peak/device

# One thread's cudaMalloc begins before another's cudaFree, and returns the address that it frees.
made_up reused 1 "$first" 'malloc(5000, us=200)' 'free()' 'free()'
jq '[.traceEvents[] | select(.name == "cudaMalloc" or .name == "cudaFree")] as $calls
    | (.traceEvents[] | select(. == $calls[1])) += {tid: 2, dur: 290}
    | (.traceEvents[] | select(. == $calls[3])).tid = 2' reused.json >overtaken.json
list overtaken.json
has_site app.cu:3 cudaFree free 1 1000
has_site app.cu:4 cudaFree free 1 5000

# A run that failed may have counted too little.
exits 137 record killed.json "$subject" steps killed
exits 5 gpubench compare base.json.gz killed.json
says "killed.json is incomplete: the program was killed by a signal: Killed"
exits 0 gpubench compare base.json.gz killed.json --force

# Other formats, and what is no pair of traces.
exits 0 gpubench compare "$checkout"/tests/fuzz/seeds/table/nsys.csv{,}
exits 0 gpubench compare "$checkout"/tests/fuzz/seeds/trace/pytorch.json{,}
jq '{distributedInfo: {ranks: [range(20000)]}} + .' busy.json >large-job.json
exits 0 gpubench compare large-job.json{,}
echo '{"traceEvents": []}' >empty.json
exits 5 gpubench compare base.json.gz empty.json
exits 2 gpubench compare base.json.gz
exits 2 gpubench compare base.json.gz same.json.gz moved.json.gz
says "two at a time"
exits 2 gpubench compare base.json.gz missing.json.gz
says "missing.json.gz"
exits 2 gpubench compare "$checkout/results/recorded/quick.json" base.json.gz
says "base.json.gz is a trace and"

# Pipes, of which each can be read only once.
exits 1 gpubench compare <(gzip <busy.json) <(cat busy-wait.json)
prints "cudaDeviceSynchronize at app.cu:3"
exits 0 gpubench compare - <(cat busy.json) <large-job.json
exits 0 gpubench compare <(cat "$checkout"/results/recorded/gate/machine-1-run-1.json) \
    <(cat "$checkout"/results/recorded/gate/machine-1-run-2.json)
exits 2 gpubench compare - <(cat busy.json) <<<'{"cut": '
says "standard input: line"
