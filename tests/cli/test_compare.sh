#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
cd "$scratch"
made_up base.json

# gate CODE FILTER [OPTION...]: compares the base with a later run that the filter has changed.
gate() {
    made_up new.json ".environment.date = \"2026-01-02T00:00:00Z\" | $2"
    exits "$1" gpubench compare base.json new.json "${@:3}"
}

slow='row("pool") |= scale(1.3)'
gate 0 .
prints 'Passed in part: 4 unchanged; in 4 rows, noise could hide a slowdown as large as the threshold.'
exits 0 gpubench compare base.json new.json --threshold ' 15 %'
prints 'No regression: 4 unchanged.'
exits 2 gpubench compare base.json
says 'has nothing to be compared with'
gate 0 'row("pool") |= scale(0.5)'
prints '1 faster'
gate 1 "$slow | .environment.driver = \"580.2\""
prints '1.30x'
prints '580.2'
exits 1 gpubench compare base.json base.json - <new.json
prints 'standard input against 2 baselines'

# A variable that is set, changed or unset is named. The base is of a release that recorded none.
gate 0 '.environment.variables = {}' --format json
holds out '.environment == []'
gate 0 '.environment.variables = {GPUCOPY_TUNING: "threads=2"}' --format json
holds out '.environment == [{key: "variables.GPUCOPY_TUNING", before: "-", after: "threads=2"}]'
made_up unset.json '.environment += {date: "2026-01-03T00:00:00Z", variables: {}}'
exits 0 gpubench compare base.json new.json unset.json --format json
holds out '.environment == [{key: "variables.GPUCOPY_TUNING", before: "- or threads=2", after: "-"}]'
gate 2 '.environment.variables = {GPUCOPY_TUNING: 2}'

# Rows that are gone never pass, and a regression outranks them.
gate 5 'del(row("split"))' --force
prints '1 missing'
made_up newer.json '.environment.date = "2026-01-03T00:00:00Z"'
exits 0 gpubench compare new.json newer.json
prints '1 new'
gate 5 'row("split") += {status: "skipped", reason: "no room"}'
prints 'no room'
gate 3 'row("split") += {status: "failed", reason: "wrong data"}'
gate 1 "$slow | del(row(\"split\")) | .complete = false"
gate 5 '.cases[1].params.size = 8192'
prints 'size was 4096 and is 8192'
gate 5 '.cases[1].rank_by = "event"'
gate 0 '.cases[1].params.added_later = 1'
gate 5 '.cases = []'
exits 5 gpubench compare new.json newer.json
says 'nothing was tested, as no row has times to compare'

for unlike in '.environment.gpu = "Other"' .environment.{emulated,smoke}' = true' '.complete = false'; do
    gate 5 "$unlike"
    says --force
    exits 5 gpubench compare new.json newer.json
    gate 0 "$unlike" --force
    prints 'Compared only because of --force'
done
gate 5 "$slow | .environment.gpu = \"Other\""

link='(row("kernel"), .cases[0].ceiling) |= scale(1.3)'
gate 5 "$link"
prints 'a plain copy slowed too'
gate 1 "$link" --absolute

gate 0 "$slow" --threshold 35%
echo '{"*": "1%", "buffers/*": "35%", "*/split": " Ignore", "typo/*": 0}' >limits.json
gate 0 "$slow | del(row(\"split\"))" --thresholds limits.json
prints '1 ignored'
prints '"typo/*" matches no row'
for bad in 5 -5% nan% 1e1% % ''; do
    gate 2 . --threshold "$bad"
    says 'is not a percentage'
done
echo '{"a": 0.05}' >limits.json
gate 2 . --thresholds limits.json
says 'limits.json: "a": must be a percentage'
gate 2 . --format xml
says 'text|markdown|json|junit'
gate 2 . -o base.json
says 'would replace a result'
gate 2 . -o /dev/full
gate 2 '.version = 2'
says 'new.json: written by a newer gpubench'

gate 1 "$slow | del(row(\"split\"))" --format json -o gate.json
prints 'Regression: 1 slower, 1 missing, 2 unchanged;'
holds gate.json '.outcome == "regression" and [.rows[].change] == ["slower", "missing", "unchanged", "unchanged"]'
holds gate.json '.rows[0] | .id == "buffers/pool" and .ratio.median == 1.3 and .ratio.low > 1 and .least_seen == 0.15'

# A reader that leaves costs neither the file nor the exit code.
unread() { (exec > >(:) && wait $! && gpubench "$@"); }
exits 1 unread compare base.json new.json --format json -o piped.json
holds piped.json '.outcome == "regression"'

hostile='row("split") += {status: "failed", reason: "<b>a|b\u001b[2J&\""}'
gate 1 "$slow | $hostile" --format junit
prints 'tests="5" failures="1" errors="1" skipped="0"'
prints 'name="buffers/pool"><failure message="slower: 1.30x'
omits '<b>'
gate 3 "$hostile" --format markdown
omits 'a|b'
gate 3 "$hostile"
omits $'\e'

# A run records which phase times kernels alone, and what feeds them.
echo '{"benchmarks": [{"name": "a", "suite": "layout", "rank_by": "kernel"}, {"name": "b", "suite": "managed", "rank_by": "kernel"},
    {"name": "c", "suite": "layout"}]}' >"$scratch/phases.json"
exits 0 gpubench -c "$scratch/phases.json" --smoke -o "$scratch/phases-result.json"
holds "$scratch/phases-result.json" '[.cases[].input_phase] == ["upload", "upload", null]'
