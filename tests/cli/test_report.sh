#!/usr/bin/env bash
# shellcheck disable=SC1003,SC2016 # backquotes, dollars and backslashes are the text under test
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
root=$PWD
cd "$scratch"

has() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { ! grep -qF -- "$2" "$1" || fail "$1 has: $2"; }
both_have() { has "$1/index.html" "$2" && has "$1/report.md" "$2"; }

made_up run.json '.environment.command = "gpubench -c rows.json --seed 3" | .config.title = "Rows"
    | .config.benchmarks = [{name: "rows", description: "Rows go up."}]
    | .cases[0].verdict.note = "Call `f(&p)`."
    | .cases[0].strategies += [{name: "2d", status: "skipped", reason: "no fixed stride"}]'

exits 0 gpubench show - <run.json
prints "wins, 81.8x as fast as"
prints "Rows go up."
omits $'\033'

exits 0 gpubench report run.json -o one --format png --format pdf
for part in Rows Findings "81.8x as fast as" "1.10 ms" "no fixed stride" "was not reached" 570.1 \
    "gpubench -c rows.json --seed 3"; do
    both_have one "$part"
done
has one/index.html '<code>f(&amp;p)</code>'
has one/report.md '`f(&p)`'
has one/report.md "(figures/rows-time.svg)"
has one/index.html 'src="data:image/svg+xml,'
has one/index.html 'srcset="data:image/svg+xml,'
! grep -Eq '(src|srcset|href)="[^#d]' one/index.html || fail "the page needs another file"
[[ $(head -c 4 one/figures/rows-time.png) == ?PNG && $(head -c 4 one/figures/rows-time.pdf) == %PDF ]] ||
    fail "not a PNG and a PDF"

# The page opens with the answers, a figure and the contents, and each link leads somewhere.
[[ $(grep -oE '^(## .*|!\[)' one/report.md | sed 's/.*<\/a>//' | head -n 4 | xargs) == \
    "## Findings ![ Contents Benchmarks" ]] || fail "the page is out of order"
grep -o 'href="#[^"]*' one/index.html | cut -d'#' -f2 | while read -r anchor; do
    has one/index.html "id=\"$anchor\""
done
[[ $(grep -c 'rows-time.svg' one/report.md) == 1 ]] || fail "the page repeats its first figure"
[[ $(grep -c 'One cudaMemcpyAsync per piece' one/report.md) == 1 ]] || fail "the page repeats its glossary"
has one/figures/rows-time.txt "Made-up GPU (driver 570.1); 6 rounds."
both_have one "Error bars are 95% confidence intervals of the median."

# A title heads the benchmark, and the item that first names a strategy says what it does.
made_up plugged.json '.config.benchmarks = [{name: "rows", title: "Rows going up"}]
    | .cases[0] |= (.strategies += [ran("My gather", "My gather@base"; 900) + {summary: "Mine, <b>"}]
                    | .verdict.winners = ["My gather", "My gather@base"])'
exits 0 gpubench report plugged.json -o plugged
has plugged/figures/rows-time.svg ">Rows going up<"
has plugged/index.html '<a href="#rows">Rows going up</a>'
grep -m 1 'My gather' plugged/index.html >first
for meaning in '<code>My gather</code>: Mine, &lt;b&gt;.' '@base</code>: The older build of' \
    '<code>split</code>: One cudaMemcpyAsync per piece.'; do
    has first "$meaning"
done

# Choosing figures and strategies.
exits 0 gpubench report plugged.json -o chosen --figure Rows-time --strategy 'split, kernel' --strategy 'po*'
[[ $(echo chosen/figures/*.svg) == chosen/figures/rows-time.svg ]] || fail "other figures were drawn"
has chosen/report.md '`kernel` wins, 81.8x as fast as `split`'
both_have chosen "Only some of the strategies"
! grep -rq "My gather" chosen || fail "a strategy that was not chosen is shown"
exits 2 gpubench report run.json -o none --strategy kernal
says '--strategy: unknown strategy "kernal"; did you mean "kernel"?'
exits 2 gpubench report run.json -o none --figure time,tiem
says '--figure: unknown figure "tiem"; did you mean "time"?'
exits 2 gpubench report run.json -o none --width 85
says '--width: "85" is not a length such as 85mm'

# For a paper: other names and no headings, in every kind of figure.
exits 0 gpubench report "$root"/results/recorded/{copy,both-ways,grid-face}.json -o paper --no-title \
    --rename ' Kernel = Ours, k=4' --rename split=Loop
! grep -E '>[^<]*(\b(kernel|split)\b|H[12]00)' paper/figures/*-{time,bandwidth,winners,stall}.svg ||
    fail "a figure has an old name or a heading"
has paper/figures/copy-up-time.svg ">Ours, k=4<"
has paper/figures/copy-up-time.txt "NVIDIA H"
for mistake in 'kernal=x|did you mean "kernel"' 'kernel|is not OLD=NEW' 'kernel=split|would both be called' \
    'kernel=x,split=y|once for each strategy' 'kernel=ceiling|choose another name'; do
    exits 2 gpubench report run.json -o none --rename "${mistake%|*}"
    says "${mistake#*|}"
done

# A heading names what failed, and neither a hash nor a strategy that does not apply.
made_up listed.json '.cases[0] |= (.id = "rows/sizes=1200-0badcafe" | .params = {sizes: "1200-0badcafe"}
    | .strategies += [{name: "2d", status: "skipped", reason: "no fixed stride"},
                      {name: "batch", status: "failed", reason: "wrong bytes"}])'
exits 0 gpubench report listed.json -o listed
has listed/figures/rows-time.svg "sizes=list of 1,200<"
has listed/figures/rows-time.svg ">Could not finish: batch<"
lacks listed/figures/rows-time.svg "2d<"
has listed/figures/rows-time.txt "2d (no fixed stride)"

# A figure is drawn again from its two files alone.
mkdir moved
cp one/figures/rows-time.{gp,dat} moved
(cd moved && gnuplot rows-time.gp)
cmp moved/rows-time.svg one/figures/rows-time.svg || fail "the figure differs when drawn again"

# Text stays text, wherever a result can hold it: here in a sweep that gets every kind of figure.
export AWKWARD='<script>中文"`>ran`|%s_@a\'\''$1'$'\n\033[2J'
made_up awkward.json 'env.AWKWARD as $t | .config.title = $t
    | .environment += {gpu: $t, command: $t, labels: {($t): $t}, throttling: [$t]}
    | .cases = [.cases[0] | (1, 2, 4) as $n | ($t, "b") as $word
        | . + {id: "\($t)\($n)\($word)", benchmark: $t, params: {($t): $n, word: $word}}
        | .strategies[1].name = $t | .verdict += {winners: [$t], note: $t}
        | .strategies[].us |= . + {($t): .time, other: .time}
        | .strategies += [{name: "2d", status: "failed", reason: $t}]]'
exits 0 gpubench report awkward.json -o "|>ran"
mv "|>ran" awkward
[[ -z $(find . -name ran) ]] || fail "text was run as a command"
for figure in awkward/figures/*-{time,bandwidth,winners,phases}.svg; do
    has "$figure" '&lt;script>中文"`>ran`|%s_@a\'
    lacks "$figure" $'\033'
done
has awkward/index.html '<h1>&lt;script&gt;中文&quot;`&gt;ran`|%s_@a\&#39;$1  [2J</h1>'
has awkward/report.md '# \<script\>中文"\`\>ran\`\|%s\_\@a\\'
lacks awkward/index.html "<script"
! grep -v '^    ' awkward/report.md | grep -q '[^\]<script' || fail "a tag in the Markdown"
exits 0 gpubench show --full awkward.json
prints '<script>中文"`>ran`|%s_@a'
omits $'\033'

made_up xml.json '.cases[0].benchmark = "a]]>b&#x0;\\U+0041"'
exits 0 gpubench report xml.json -o xml
[[ $(xmllint --xpath 'string(/)' xml/figures/a-b-*.svg | sed $'s/\xe2\x81\xa0//g') == *'a]]>b&#x0;\U+0041'* ]] ||
    fail "a name is not text in the SVG"

# Figures that no GPU would give are still drawn.
made_up extreme.json '(row("split") |= scale(1e14)) | (row("kernel", "pool", "separate") |= scale(0))'
exits 0 gpubench report extreme.json -o extreme

# So is a parameter whose unit changes, and not its number.
made_up units.json '.cases = [.cases[0] | (1, 2) as $n | . + {id: "rows/\($n)", params: {a: 1, count: $n},
    units: {a: (if $n == 1 then "bytes" else "count" end)}}]'
exits 0 gpubench report units.json -o units

made_up skipped.json 'row("split", "kernel") += {status: "skipped", reason: "too large"}'
exits 0 gpubench report skipped.json -o skipped
both_have skipped "No strategy ran"
[[ ! -e skipped/figures/rows-time.svg ]] || fail "an empty figure"

made_up emulated.json '.environment.emulated = true'
exits 0 gpubench report emulated.json -o emulated --no-title
both_have emulated "Emulated run"
has emulated/figures/rows-time.svg "Emulated device, not a GPU"
lacks emulated/report.md " wins"

made_up other.json '.environment.gpu = "Other GPU"'
exits 0 gpubench report run.json other.json emulated.json -o two
both_have two "GPUs side by side"
has two/figures/gpus-rows-time.svg ">Other GPU<"
has two/figures/gpus-rows-ratio.svg ">time relative to Made-up GPU<"
lacks two/figures/gpus-rows-time.svg "Emulated"

for node in 1 2 3 4; do
    made_up "node$node.json" ".environment += {labels: {host: \"node$node\"}, device: 1}
        | .environment.date = \"2026-01-0${node}T00:00:00Z\"
        | row(\"split\", \"kernel\") |= scale($((node == 3 ? 2 : 1)))"
done
exits 0 gpubench report node?.json -o fleet
both_have fleet "1 of 4 machines differs from the rest"
has fleet/report.md "**node3, device 1**: Slower than the rest in 2 of 5 rows"
both_have fleet "node4.json: the newest of 4 runs"
[[ ! -e fleet/figures/node1-rows-time.gp ]] || fail "a repeated run was drawn"

# Without gnuplot, and with one that writes nothing.
mkdir bin
exits 0 env PATH="$scratch/bin" "$build/gpubench-emulated" report node?.json --all -o bare
says "gnuplot-nox"
both_have bare "1.10 ms"
lacks bare/report.md ".svg"
[[ -s bare/figures/node1-rows-time.gp ]] || fail "--all left a run out"
ln -s "$(type -P true)" bin/gnuplot
exits 2 env PATH="$scratch/bin" "$build/gpubench-emulated" report run.json -o one
says "gnuplot wrote nothing"
[[ ! -e one/figures/rows-time.svg ]] || fail "an older picture stands in for one that failed"

# Where a file cannot grow, as on a full disk, no part of a picture is left.
exits 2 bash -c 'trap "" XFSZ; ulimit -f 12; "$0" report run.json --format png -o full' \
    "$build/gpubench-emulated"
[[ ! -e full/figures/rows-time.png ]] || fail "a part of a picture was saved"

# Reports may go into one folder at the same time.
writers=()
for _ in 1 2 3; do
    gpubench report run.json -o together 2>/dev/null &
    writers+=($!)
done
for writer in "${writers[@]}"; do wait "$writer" || fail "one of three reports at once failed"; done
cmp together/figures/rows-time.svg moved/rows-time.svg || fail "three reports at once spoilt a figure"

head -c 300 run.json >cut.json
echo '{"benchmarks": []}' >foreign.json
for command in show "report -o none run.json"; do
    read -ra words <<<"$command"
    exits 2 gpubench "${words[@]}" cut.json
    says "cut.json: line"
    exits 2 gpubench "${words[@]}" foreign.json
    says "foreign.json: not a gpubench result"
done
[[ ! -e none ]] || fail "a refused report left a folder"
exits 2 gpubench report run.json --format gif
says '"gif" is not one of svg|png|pdf'
exits 2 gpubench report run.json -o run.json/below
says "cannot make the folder"

# scripts/plot finds the program in its own checkout, from any folder.
mkdir -p checkout/{scripts,build}
cp "$root/scripts/plot" checkout/scripts
ln -s "$build/gpubench-emulated" checkout/build/gpubench
exits 0 checkout/scripts/plot run.json --width 5in --grey
has results/report/figures/rows-time.svg 'width="480"'
has results/report/figures/rows-time.svg "Made-up GPU"
