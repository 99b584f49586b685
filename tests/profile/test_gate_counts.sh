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

# A run that failed may have counted too little.
exits 137 record killed.json "$subject" steps killed
exits 5 gpubench compare base.json.gz killed.json
says "killed.json is incomplete: the program ended by a signal: Killed"
exits 0 gpubench compare base.json.gz killed.json --force

# Other formats, and what is no pair of traces.
exits 0 gpubench compare "$checkout"/tests/fuzz/seeds/table/nsys.csv{,}
exits 0 gpubench compare "$checkout"/tests/fuzz/seeds/trace/pytorch.json{,}
echo '{"traceEvents": []}' >empty.json
exits 5 gpubench compare base.json.gz empty.json
exits 2 gpubench compare base.json.gz
exits 2 gpubench compare base.json.gz same.json.gz moved.json.gz
says "two at a time"
exits 2 gpubench compare base.json.gz missing.json.gz
says "missing.json.gz"
exits 2 gpubench compare "$checkout/results/recorded/quick.json" base.json.gz
says "base.json.gz is a trace and"
