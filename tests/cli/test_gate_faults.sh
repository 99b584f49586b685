#!/usr/bin/env bash
# Gross regressions, made by editing recorded runs. None may pass, whatever else has changed.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

cp results/recorded/gate/machine-1-run-{1,2,3,4}.json "$scratch"
cd "$scratch"
bases=(machine-1-run-{1,2,3}.json)

# edit FROM TO FILTER: the filter may use rows(CASE), ceiling(CASE) and scale(FACTOR).
edit() {
    jq 'def rows($name): .cases[] | select(.benchmark == $name) | .strategies[];
        def ceiling($name): .cases[] | select(.benchmark == $name) | .ceiling;
        def scale($by): .us |= walk(if type == "number" then . * $by else . end);
        '"$3" "$1" >"$2"
}
gate() {
    edit machine-1-run-4.json new.json "$2"
    exits "$1" gpubench compare "${bases[@]}" new.json "${@:3}"
}
pool='rows("small-buffers") | select(.name == "pool")'

gate 0 .
gate 5 'rows("small-buffers") |= scale(2) | .environment.cpu_loop_us *= 1.05'
prints "the machine may be to blame"
exits 1 gpubench compare "${bases[@]}" new.json --absolute
gate 5 '(rows("bulk-up"), ceiling("bulk-up")) |= scale(10)'
gate 1 '(rows("on-device"), ceiling("on-device")) |= scale(3) | .environment.driver = "590"'

# The host's usual drift passes, but hides neither a row that stands out from it nor a doubled one.
drift='rows("small-buffers") |= scale(1.18)'
bases=(machine-1-run-4.json)
gate 0 "$drift"
prints "its peers slowed too, 1.18x"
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

# Scattered rounds, or too few to show a scatter, hide only what is under twice.
scattered="($pool).us.time.rounds |= [range(length) as \$i | .[\$i] * [0.2, 1, 5][\$i % 3]]"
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

# Of two that disagree the later counts, so a slowdown that has been accepted stays so.
edit machine-1-run-2.json accepted.json "($pool) |= scale(3)"
bases=(machine-1-run-1.json accepted.json)
gate 0 "($pool) |= scale(3)"
gate 1 "($pool) |= scale(4.5)"
