#!/usr/bin/env bash
# shellcheck disable=SC2016 # the dollars are jq's, and the backquotes are text
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
source tests/cli/figures.sh
recorded=$PWD/results/recorded
cd "$scratch"

has() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has: $2"; }

made_up a.json 'row("pool").counters.reserved_bytes = 83886080
    | .cases[0].strategies += [ran("batch"; 2000), ran("graph"; 3000), ran("2d"; 4000)]'
made_up b.json '.environment.driver = "580.2" | row("pool").counters.reserved_bytes = 671088640
    | (row("kernel") |= scale(2)) | (row("split") |= scale(1.09)) | (row("separate") |= scale(1.01))
    | .cases[0].verdict.winners = ["batch"]
    | .cases[0].strategies += [ran("batch"; 1000), (ran("graph"; 3300) | .us.time.low = 2900),
                               {name: "2d", status: "failed", reason: "wrong bytes"}]
    | .cases += [.cases[1] + {id: "new", benchmark: "new"}]'
exits 0 gpubench report a.json b.json --overlay 'before, after' -o two
prints 'Of 6 rows, 1 is slower, 1 is faster, 2 are within 5% and 2 are undecided.'
has two/report.md 'Of those that changed, 2 wait for the host'
for words in 'From before to after' 'driver 570.1 -' 'slower, from 1.10 ms to 2.20 ms: 2.00x (1.99 to 2.01).' \
    'faster, from 2.00 ms to 1.00 ms: 0.500x' '1.09x (1.09 to 1.09), undecided' \
    'reserves 640 MiB instead of 80 MiB' 'wins its case in place of' 'failed in after (wrong bytes)' \
    'Left out: 1 case'; do
    has two/index.html "$words"
    has two/report.md "$words"
done
has two/figures/rows-time.svg '>2.20 ms, 2.00x<'
has two/figures/rows-time.txt 'Made-up GPU; before (driver 570.1); after (driver 580.2)'
has two/figures/rows-ratio.svg '>time relative to before<'
# Each median is bounded within 0.2%, so their ratio is within the root of twice its square.
grep -q ' 2 1.99435 2.00566 # after' two/figures/rows-ratio.dat || fail "the ratio has other bounds"

# Rows that move together may be the machine's doing, either way and whichever are shown.
made_up busy.json '.cases[].strategies[] |= scale(1.4)'
made_up quiet.json
for runs in "quiet.json busy.json" "busy.json quiet.json"; do
    read -ra runs <<<"$runs"
    exits 0 gpubench report "${runs[@]}" --overlay a,b -o host --strategy split --figure ratio
    prints 'Of 1 row, 1 is undecided.'
    has host/report.md 'so the machine may be the cause'
done
jq '.environment.gpu = "Other GPU"' busy.json >other.json
exits 0 gpubench report quiet.json other.json --overlay a,b -o host --figure ratio
prints 'Of 4 rows, 4 are slower.'

# Real runs of unchanged code.
exits 0 gpubench report "$recorded"/gate/machine-1-run-[1-6].json --overlay a,b,c,d,e,f -o same --figure ratio
! grep -qE '[0-9] (is|are) (slower|faster)' same/report.md || fail "noise is called a change"

# A sweep, in which the other GPU's release recorded a default more, and lacks a strategy.
sweep='.cases = [.cases[0] | (1, 10, 100) as $n | . + {id: "rows/count=\($n)", params: {count: $n}}]'
made_up old.json "$sweep"
made_up new.json "$sweep"' | .environment.gpu = "Other GPU" | .cases[].params.beside = "none"
    | (row("kernel") |= scale(0.5)) | del(row("split"))'
exits 0 gpubench report old.json new.json --overlay old,new -o gpus --rename kernel=Ours
has gpus/report.md 'Likewise in 2 more cases of this benchmark.'
has gpus/report.md 'not measured in new'
has gpus/figures/rows-ratio.svg '>old: Made-up GPU; new: Other GPU<'
has gpus/figures/rows-time.svg '>Ours<'
exits 0 gpubench report new.json old.json -o unlabelled
lacks unlabelled/figures/gpus-rows-time.svg beside
exits 0 gpubench report old.json new.json --overlay old,new -o chosen --strategy kernel --figure ratio
[[ $(echo chosen/figures/*.svg) == chosen/figures/rows-ratio.svg ]] || fail "other figures were drawn"
has chosen/figures/rows-ratio.svg '; kernel<'
lacks chosen/figures/rows-ratio.svg ceiling

# A stall may be negative, so a plain copy's time is added.
for stall in -20 470; do
    made_up "stall$stall.json" ".cases |= .[:1] | .cases[0].rank_by = \"stall\"
        | row(\"kernel\").us.stall = (times(1).us.time | map_values($stall) + {rounds: [range(6) | $stall]})"
done
exits 0 gpubench report stall-20.json stall470.json --overlay a,b -o stalls
prints 'slower, from -20.0 us to 470 us: 1.50x'

made_up emulated.json '.environment.emulated = true'
exits 0 gpubench report a.json emulated.json --overlay 'a,<b>`>ran`"' -o emulated --no-title
prints 'Emulated run'
has emulated/figures/rows-ratio.svg 'Emulated device, not a GPU'
lacks emulated/index.html '<b>'
[[ -z $(find . -name ran) ]] || fail "a label was run as a command"

made_up resized.json '.cases[].params += {size: 1, count: 1}'
while IFS='|' read -r files labels message; do
    read -ra files <<<"$files"
    exits 2 gpubench report "${files[@]}" --overlay "$labels" -o none
    says "$message"
done <<'END'
a.json|a|from 2 to 6 results, not 1
a.json b.json|before|1 label for 2 results
a.json b.json|x,x|two runs have the label "x"
a.json b.json|x,|a label is empty
a.json resized.json|x,y|no two of the runs have a case with the same id and parameters
END
[[ ! -e none ]] || fail "a refused report left a folder"

# Recorded runs as they are really drawn: six of bars, and two of lines.
overlay_holds() {
    exits 0 "$build/gpubench" report -o drawn --format pdf "$@"
    faults_of_text drawn/figures >out
    [[ ! -s out ]] || fail "faults in the figures of: $*"
}
six=("$recorded"/gate/machine-?-run-[123].json --overlay 'one,two,three,four,five,a sixth with a long label')
overlay_holds "${six[@]}"
overlay_holds "$recorded"/copy.json{,} --overlay before,after
rm -r drawn
overlay_holds "${six[@]}" --width 85mm --grey --no-title
overlay_holds "$recorded"/copy.json{,} --overlay before,after --width 85mm --grey
! grep -oh 'rgb([ 0-9,]*)' drawn/figures/*.svg | tr -d ' ' | grep -qvE '\(([0-9]+),\1,\1\)' ||
    fail "a grey figure has a colour"
