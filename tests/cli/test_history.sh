#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
source tests/cli/figures.sh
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

exits 0 gpubench history "$scratch"/run-*.json -o trends
prints 'Between commits c14 and c15'
prints 'First seen in run-25.json'
prints 'driver 570.1 -> 580.2'
prints 'Lasting changes in 2 of 4 rows.'
for label in '1.20x at c15' c10 c21 '140 µs'; do
    grep -qF ">$label<" trends/buffers-pool.svg || fail "the figure lacks: $label"
done
! grep -qF '>0<' trends/buffers-pool.svg || fail "the axis starts at zero"
grep -qx '5 156 155.688 156.312 156' trends/buffers-pool.dat || fail "a run has no interval"
[[ $(grep -oP '[a-z]+(?=\.svg\))' trends/history.md | xargs) == "kernel pool split separate" ]] ||
    fail "the latest step does not come first"
[[ $(grep -c 'srcset="data:image/svg' trends/index.html) == 4 ]] || fail "the page lacks figures"
! grep -Eq '(src|srcset|href)="[^#d]' trends/index.html || fail "the page needs another file"
! grep -rqF "$scratch" trends || fail "the page gives away a folder"

exits 0 env PATH=/nowhere "$build/gpubench-emulated" history run-*.json -o bare
says gnuplot-nox
grep -q 'Lasting changes' bare/history.md || fail "without gnuplot there is no page"
! grep -q '\.svg' bare/history.md || fail "history.md shows figures that were not drawn"

exits 0 gpubench history run-*.json --format json
holds out '[.steps[] | [.id, .first_run.commit, .run_before.commit, .ratio, .followed_ceiling]]
    == [["buffers/pool", "c15", "c14", 1.2, false], ["rows/count=1000/kernel", "c17", "c16", 1.3, true]]'
exits 0 gpubench history run-*.json --threshold 80%
prints 'No lasting change. A new slowdown of 80% would have been detected.'

# Copies of a run, as overlapping globs give, do not make its spike a lasting step.
cp run-27.json latest.json
exits 0 gpubench history run-{30,29,28,27}.json latest.json run-27.json --format json
says "left out 2 files"
holds out '.steps == [] and (.runs | length) == 4'

# Eight runs of a noisy row, with a slow commit from the fifth on. Another row's memory grows with the
# fourth, and a third's from nothing.
times=(532 541 563 557 609 603 587 585)
for i in {0..7}; do
    made_up "eight-$i.json" ".environment += {date: \"2026-02-0$((i + 1))T00:00:00Z\",
            labels: {commit: \"$(echo "$i" | sha1sum | cut -c-40)\"}}
        | row(\"kernel\") += times(${times[i]})
        | row(\"pool\").counters.reserved_bytes = $((i < 3 ? 80 << 20 : 640 << 20))
        | row(\"separate\").counters.reserved_bytes = $((i < 3 ? 0 : 2 << 20))"
done
exits 0 gpubench history eight-*.json -o eight
prints 'Between commits a3db5c13 and 9c6b057a'
grep -qE 'kernel +slower +1.08x +549 us +595 us' out || fail "the step in time is not found"
grep -qE 'pool +more memory +8.00x +80 MiB +640 MiB' out || fail "the step in memory is not found"
grep -qE 'separate +more memory +0 B +2 MiB' out || fail "the step from no memory is not found"
prints 'Lasting changes in 3 of 4 rows.'
grep -qF '>512 MiB<' eight/buffers-pool-memory.svg || fail "memory has no figure"
(cd eight && for script in *.gp; do gnuplot -e 'format = "pdf"' "$script"; done)
faults_of_text eight >out
[[ ! -s out ]] || fail "faults in the figures"
exits 0 gpubench history eight-*.json --format json
holds out '.steps[1] | [.of, .before_bytes, .after_bytes] == ["memory", 83886080, 671088640]'
holds out '.rows[1] | .id == "rows/count=1000/kernel" and (.noise - 0.023 | fabs) < 0.001'
holds out '.rows[0].least_seen == 0.05 and .rows[1].least_seen > 0.1'

# A run halfway between two levels could belong to either.
jq '(.cases[1].strategies[1].us | .. | numbers) *= 1.095' run-26.json >halfway.json
exits 0 gpubench history run-{19..25}.json halfway.json run-{27..30}.json
prints 'may be anywhere between commits c13 and c15'

# Without commits the files are named.
for run in run-*.json; do jq '.environment.labels = {}' "$run" >"plain-$run"; done
exits 0 gpubench history plain-*.json
prints 'Between plain-run-26.json and plain-run-25.json'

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
prints 'too few runs to detect one'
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
grep -qE 'slower +1.50x +-20.0 us +470 us' out || fail "not the stalls themselves"
prints "the time of a plain copy is added"
grep -qx '0 -20 .* -20' stalls/*-split.dat || fail "the figure does not show the stall"
[[ $(grep -c '\.svg)' stalls/history.md) == 2 ]] || fail "a stall has no figure"
exits 1 gpubench compare stall-17.json stall-18.json
prints "the time of a plain copy is added"
