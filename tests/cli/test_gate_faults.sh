#!/usr/bin/env bash
# Gross regressions, made by editing recorded runs. None may pass, whatever else has changed.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

cp results/recorded/gate/machine-1-run-?.json "$scratch"
cd "$scratch"
bases=(machine-1-run-{1,2,3}.json)

# edit FROM TO FILTER: the filter may use rows(CASE), ceiling(CASE), every_row, scale(FACTOR), and
# scale_rounds(COUNT; FACTOR) and keep_rounds(COUNT), which take a row's first rounds.
edit() {
    jq 'def rows($name): .cases[] | select(.benchmark == $name) | .strategies[];
        def ceiling($name): .cases[] | select(.benchmark == $name) | .ceiling;
        def scale($by): .us |= walk(if type == "number" then . * $by else . end);
        def every_row: .cases[].strategies[];
        def scale_rounds($count; $by): .us[].rounds[:$count][] *= $by;
        def keep_rounds($count): .us[].rounds |= .[:$count];
        '"$3" "$1" >"$2"
}
gate() {
    edit machine-1-run-4.json new.json "$2"
    exits "$1" gpubench compare "${bases[@]}" new.json "${@:3}"
}
pool='rows("small-buffers") | select(.name == "pool")'

gate 0 .
gate 5 'rows("small-buffers") |= scale(2) | .environment.cpu_loop_us *= 1.05'
prints "are limited by the CPU or PCIe, so the machine may"
exits 1 gpubench compare "${bases[@]}" new.json --absolute
gate 5 '(rows("bulk-up"), ceiling("bulk-up")) |= scale(10)'
gate 1 '(rows("on-device"), ceiling("on-device")) |= scale(3) | .environment.driver = "590"'

# The host's usual drift passes, but hides neither a row that stands out from it nor a doubled one.
drift='rows("small-buffers") |= scale(1.18)'
bases=(machine-1-run-4.json)
gate 0 "$drift" --format json -o gate.json
holds gate.json '.rows[0].note == "similar rows slowed too, 1.18x"'
gate 1 "$drift" --absolute
gate 5 'rows("small-buffers") |= scale(1.3)'
gate 1 "$drift | ($pool) |= scale(1.25)"
gate 5 "$drift | ($pool) |= scale(1.75) | ($pool).us.time |= (.rounds = [.median])"

# A row at 60% of its ceiling moves with the host's rows, and one at 90% does not.
for share_and_exit in 0.6:0 0.9:1; do
    case=".cases |= map(if .benchmark == \"small-buffers\" then .ceiling = (.strategies[] | select(.name == \"pool\")
        | scale(${share_and_exit%:*})) else . end)"
    edit machine-1-run-4.json base.json "$case"
    bases=(base.json)
    gate "${share_and_exit#*:}" "$case | $drift"
done
bases=(machine-1-run-{1,2,3}.json)

# Scattered rounds hide only what is under twice.
scattered="($pool).us.time.rounds |= [range(length) as \$i | .[\$i] * [0.6, 1, 1.5][\$i % 3]]"
gate 1 "($pool) |= scale(5) | $scattered"
gate 1 "($pool) |= scale(5) | ($pool).us.time.rounds |= .[:2]"
gate 0 "($pool) |= scale(5) | $scattered" --threshold 500%
gate 0 "($pool) |= scale(1.5) | $scattered" --format json -o gate.json
omits "No regression"
holds gate.json '.rows[0] | .change == "undecided" and .least_seen == 1'

# The new run among its own baselines, as `compare *.json new.json` has it.
edit machine-1-run-4.json new.json "($pool) |= scale(100)"
cp new.json copy.json
exits 1 gpubench compare machine-1-run-1.json new.json copy.json new.json
prints "copy.json is the new run itself, and is left out"

# One old baseline that was three times slower.
edit machine-1-run-1.json old.json "($pool) |= scale(3) | .environment.date = \"2020-01-01T00:00:00Z\""
bases=(old.json)
for other in 2 3 1; do
    bases+=("machine-1-run-$other.json")
    gate 0 .
    gate 1 "($pool) |= scale(2)"
    gate 1 "($pool) |= scale(1.5)"
done

# Nothing tested is no pass, in any format, and --force does not make it one.
cp machine-1-run-4.json copy.json
exits 5 gpubench compare copy.json machine-1-run-4.json machine-1-run-4.json --force
says "nothing was tested, as the only baseline is the new run itself"
for format_and_text in 'markdown:Not comparable' 'json:"not-comparable"' 'junit:errors="1"'; do
    exits 5 gpubench compare copy.json copy.json --format "${format_and_text%%:*}"
    prints "${format_and_text#*:}"
done
echo '{"*": "ignore"}' >limits.json
gate 5 'every_row |= scale(10)' --thresholds limits.json
says "nothing was tested, as every row that could be compared is ignored"
edit machine-1-run-1.json broken.json 'every_row |= {name, status: "failed", reason: "wrong data"}'
exits 5 gpubench compare broken.json machine-1-run-4.json
says "nothing was tested"

# The newest run must pass wherever it stands: swapped, or where a shell sorts run-10.
mkdir r
cp machine-1-run-[1-6].json r
for fault in 'every_row |= scale(10)' 'rows("small-buffers") |= scale(1.5)' 'rows("on-device") |= scale(1.1)' \
    "del($pool)" "($pool) |= {name, status: \"failed\", reason: \"wrong data\"}"; do
    edit machine-1-run-7.json r/machine-1-run-10.json "$fault"
    exits 5 gpubench compare r/machine-1-run-{10,1}.json
    says "machine-1-run-10.json is the newest run but is not the last argument"
    exits 5 gpubench compare r/*.json --format junit
    prints '<error message="r/machine-1-run-10.json is the newest run'
done
exits 0 gpubench compare r/*.json --force
prints "Compared only because of --force"

# Baselines may be the newer runs, and the run that is given last is still judged.
exits 0 gpubench compare machine-1-run-{5,6,7,1}.json
edit machine-1-run-1.json early.json "($pool) |= scale(1.5)"
exits 1 gpubench compare machine-1-run-{5,6,7}.json early.json

# Where the dates are equal, the order decides.
edit machine-1-run-1.json same-date.json 'every_row |= scale(10)'
exits 1 gpubench compare machine-1-run-1.json same-date.json
exits 0 gpubench compare same-date.json machine-1-run-1.json
prints "40 faster"
edit machine-1-run-1.json undated.json 'del(.environment.date)'
exits 2 gpubench compare undated.json machine-1-run-2.json

# Runs that failed the gate do not become the standard while a good one is among the recent five.
for run in 2 3 4 5 6 7; do edit "machine-1-run-$run.json" "slow-$run.json" 'every_row |= scale(10)'; done
exits 1 gpubench compare machine-1-run-1.json slow-{2,7}.json
prints "Regression: 31 slower, 9 undecided"
edit machine-1-run-7.json milder.json "($pool) |= scale(1.5)"
exits 1 gpubench compare machine-1-run-1.json slow-2.json milder.json
exits 5 gpubench compare machine-1-run-1.json slow-{2,3,4,5,7}.json --format json -o gate.json
prints "40 rows took at least twice as long as before"
holds gate.json 'all(.rows[]; .change == "undecided" and (.note | endswith("x that of machine-1-run-1.json")))'
exits 0 gpubench compare machine-1-run-1.json slow-{2,3,4,5,7}.json --threshold 2000%
exits 0 gpubench compare machine-1-run-1.json slow-{2,3,4,5,6,7}.json

# Baselines in which the row failed take no place among those five.
for run in 2 3 4 5 6; do
    edit "machine-1-run-$run.json" "failed-$run.json" "($pool) |= {name, status: \"failed\", reason: \"wrong data\"}"
done
edit machine-1-run-7.json new.json "($pool) |= scale(10)"
exits 1 gpubench compare machine-1-run-1.json failed-?.json new.json

# A slowdown of under half of the rounds leaves the median alone. One slow round is the host's doing.
bases=(machine-1-run-{1,2,3}.json)
gate 5 'rows("on-device") |= scale_rounds(6; 10)'
prints "its mean is 4."
gate 5 "($pool) |= scale_rounds(3; 10)" --format junit
prints 'errors="1"'
gate 5 "($pool) |= (scale(0.6) | scale_rounds(6; 20))"
gate 0 "($pool) |= scale_rounds(1; 100)"
gate 0 "($pool) |= (scale(1.5) | scale_rounds(6; 2))" # uneven, but the median still stands for it
edit machine-1-run-1.json uneven.json "($pool) |= scale_rounds(6; 10)"
bases=(uneven.json)
gate 0 "($pool) |= scale_rounds(6; 10)"

# Too few rounds on either side leave a row that passed its threshold unjudged.
bases=(machine-1-run-{1,2,3}.json)
gate 5 'every_row |= (scale(1.9) | keep_rounds(3))'
prints "40 rows slowed by more than the threshold, but there are too few rounds"
gate 5 'rows("on-device") |= (scale(1.06) | keep_rounds(3))'
gate 1 'rows("on-device") |= (scale(1.9) | keep_rounds(4))'
gate 0 'rows("on-device") |= keep_rounds(3)'
gate 0 'rows("on-device") |= (scale(0.7) | keep_rounds(3))'
edit machine-1-run-1.json short.json 'rows("on-device") |= keep_rounds(3)'
bases=(short.json)
gate 5 'rows("on-device") |= scale(1.9)'
prints "too few rounds"

# Pairs are judged beside baselines, even unlike ones, and the worse outcome counts.
paired() { echo "(.cases[] | select(.benchmark == \"on-device\").strategies) |= . + [.[0] | .name += \"@base\" | $1]"; }
bases=(machine-1-run-{1,2,3}.json)
gate 0 "$(paired .)"
prints "40 unchanged"
gate 1 "$(paired 'scale(0.1)')" --format json -o gate.json
prints "against its older build"
holds gate.json '.paired and (.rows | length == 40 and (.[0] | .paired and .change == "slower" and .ratio.median == 10))'
exits 1 gpubench compare new.json new.json
gate 1 "$(paired 'scale(0.1)') | .environment.gpu = \"Other\""
gate 5 "$(paired .) | .environment.gpu = \"Other\""
gate 5 "$(paired 'keep_rounds(3)')"
gate 3 "$(paired '{name, status: "failed", reason: "crashed"}')"
gate 1 "rows(\"on-device\") |= scale(10) | $(paired .)" --format json
holds out '.rows[0] | .change == "slower" and (.paired | not)'

# A baseline's pairs are not the new run's.
edit machine-1-run-1.json old-pair.json "$(paired 'scale(0.1)')"
bases=(old-pair.json)
gate 0 .
