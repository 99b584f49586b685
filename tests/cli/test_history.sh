#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
cd "$scratch"

# The files' names run against their dates. There is a spike on the 13th, a step from the 15th, and
# a slower link from the 17th.
for day in {10..21}; do
    made_up "run-$((40 - day)).json" "
        .environment += {date: \"2026-01-${day}T00:00:00Z\", labels: {commit: \"c$day\"}}
        | if $day == 13 then row(\"split\") |= scale(2) else . end
        | if $day >= 15 then row(\"pool\") |= scale(1.2) | .environment.driver = \"580.2\" else . end
        | if $day >= 17 then (row(\"kernel\"), .cases[0].ceiling) |= scale(1.3) else . end"
done

exits 0 gpubench history run-*.json -o trends
prints 'From commit c15 in run-25.json'
prints 'driver 570.1 -> 580.2'
prints 'Lasting steps in 2 of 4 rows.'
grep -q '1.20x c15' trends/buffers-pool.svg || fail "the figure does not mark the step"
[[ $(grep -c '\.svg)' trends/history.md) == 4 ]] || fail "history.md does not show four figures"

exits 0 env PATH=/nowhere "$build/gpubench-emulated" history run-*.json -o bare
says gnuplot-nox
grep -q 'Lasting steps' bare/history.md || fail "without gnuplot there is no page"
! grep -q '\.svg' bare/history.md || fail "history.md shows figures that were not drawn"

exits 0 gpubench history run-*.json --format json
holds out '[.steps[] | [.id, .first_run.commit, .run_before.commit, .ratio, .followed_ceiling]]
    == [["buffers/pool", "c15", "c14", 1.2, false], ["rows/count=1000/kernel", "c17", "c16", 1.3, true]]'
exits 0 gpubench history run-*.json --threshold 50%
prints 'No lasting step.'

made_up other.json '.environment.gpu = "Other" | .cases[1].params.size = 1'
exits 5 gpubench history run-*.json other.json
says 'other.json ran on Other'
exits 0 gpubench history run-*.json other.json --force
prints 'buffers/pool had other parameters in 1 of its runs'
prints 'on mixed GPUs or kinds of run'

# A policy that changes is named, but not one that older runs did not record.
for run in run-*.json; do
    jq '.environment |= . + {memory_policy: (if .driver == "580.2" then "bind:1" else "default" end)}
        | if .environment.driver == "580.2" then .environment += {pageable_access: "hmm", variables: {GPUCOPY_TUNING: "threads=2"}} else . end' \
        "$run" >"policy-$run"
done
exits 0 gpubench history policy-*.json
prints 'memory_policy default -> bind:1'
prints variables.GPUCOPY_TUNING
omits pageable_access
exits 0 gpubench show policy-run-19.json
prints 'memory policy bind:1'

# A run of other rows meets the new driver first.
made_up between.json '.environment += {date: "2026-01-14T12:00:00Z", driver: "580.2"} | del(.cases[1])'
exits 0 gpubench history run-*.json between.json
prints 'driver 570.1 -> 580.2'
exits 0 gpubench history run-*.json between.json --format json
holds out '.steps[0].environment == [{key: "driver", before: "570.1", after: "580.2"}]'

# shellcheck disable=SC2016 # The backquotes are for gnuplot, which must not run them.
made_up one.json '.environment.emulated = true | .cases[0].id = "`touch ran`\"\n"'
exits 0 gpubench history one.json -o one
prints 'an emulated run'
prints 'fewer than the 6 runs'
[[ ! -e one/ran && ! -e ran ]] || fail "a row's id was run as a command"
exits 2 gpubench history one.json absent.json
says absent.json
exits 2 gpubench history one.json -o -
says 'writes a folder'
[[ ! -s out ]] || fail "the history was printed before the refusal"

# Stalls are shown as measured. A plain copy slows on the 14th, and one stall grows on the 18th.
for day in {10..21}; do
    made_up "stall-$day.json" ".environment.date = \"2026-01-${day}T00:00:00Z\"
        | .cases |= .[:1] | .cases[0] += {rank_by: \"stall\", ceiling: times($((day < 14 ? 500 : 1000)))}
        | row(\"split\").us.stall = times(-20).us.time
        | row(\"kernel\").us.stall = times($((day < 18 ? -20 : 470))).us.time"
done
exits 0 gpubench history stall-*.json --format json
holds out '[.steps[] | [.id, .before_us, .after_us, .ratio]] == [["rows/count=1000/kernel", -20, 470, 1.5]]'
exits 0 gpubench history stall-*.json -o stalls
grep -qE 'slower +-20.0 us +470 us +1.50x' out || fail "not the stalls themselves"
prints "with a plain copy's time added"
grep -qx '0 -20.000 -20.000' stalls/*-split.dat || fail "the figure does not show the stall"
[[ $(grep -c '\.svg)' stalls/history.md) == 2 ]] || fail "a stall has no figure"
exits 1 gpubench compare stall-17.json stall-18.json
prints "with a plain copy's time added"
