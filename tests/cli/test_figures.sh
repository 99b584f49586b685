#!/usr/bin/env bash
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
source tests/cli/made_up.sh
source tests/cli/figures.sh
recorded=("$PWD"/results/recorded/*.json)

# Every shipped benchmark has a title for its figures.
for config in configs/*.json configs/*/*.json; do
    holds "$config" '.title and all(.benchmarks[]; .title)'
done
cd "$scratch"

figures_hold usual "" "${recorded[@]}"
figures_hold column "--width 85mm --grey" "${recorded[@]}"

# 85 mm are 240.9 pt, and 7 pt are 9.33 pixels.
pdfinfo -l 1000 all.pdf | awk '/^Page .* size:/ && ($4 < 240 || $4 > 242) { exit 1 }' ||
    fail "a figure is not 85 mm wide"
pdffonts all.pdf | awk 'NR > 2 && $(NF - 4) != "yes" { exit 1 }' || fail "a font is not embedded"
pdftohtml -xml -stdout -i -zoom 3 all.pdf | awk -F'"' '/<fontspec/ && $4 < 21 { exit 1 }' ||
    fail "a PDF has text under 7 pt"
grep -oh 'font-size="[0-9.]*"' column/figures/*.svg | awk -F'"' '$2 < 9.33 { exit 1 }' ||
    fail "an SVG has text under 7 pt"
! grep -oh 'rgb([ 0-9,]*)' column/figures/*.svg | tr -d ' ' | grep -qvE '\(([0-9]+),\1,\1\)' ||
    fail "a grey figure has a colour"
! grep -qE "<use [^>]*color='(#FFFFFF|white|rgb\(255, 255, 255\))'" usual/figures/*.svg ||
    fail "a white disc lies over an error bar"
[[ $(grep -o "dasharray='[^']*'" column/figures/copy-runs-up-time.svg | sort | uniq -c |
    awk '{ print $1 }' | xargs) == "2 2" ]] || fail "the legend's dashes are not those of the lines"

grep -qF "<path stroke='rgb(255, 255, 255)'" usual/figures/both-ways-ways-time.svg ||
    fail "nothing shows on a dark bar"

# The checks can fail.
mkdir spoilt
cp column/figures/copy-up-time.{gp,dat} spoilt
sed -i -E 's/^(set label "(pack|split)" at screen) [^ ]+ [^ ]+/\1 0.5, 0.5/
           s/^(set label "batch" at screen) [^ ]+/\1 0.96,/
           s/^(set label "kernel" at screen) [^ ]+/\1 2,/' spoilt/copy-up-time.gp
(cd spoilt && gnuplot -e 'format = "pdf"' copy-up-time.gp && gnuplot copy-up-time.gp)
sed -i 's/>pipeline</></' spoilt/copy-up-time.svg
{ faults_of_text spoilt && faults_of_legends spoilt "${recorded[@]}"; } >out
for fault in "overprinted" "off the page: b" "lost letters" $'not named: copy-up-time\tpipeline'; do
    prints "$fault"
done

# Forty strategies of plug-ins with long names, in every kind of figure.
# shellcheck disable=SC2016 # the dollars are jq's
made_up crowd.json '.config.benchmarks = [{name: "crowd",
        title: "A title that is long enough to need a second line, even at the usual width of a figure"}]
    | [range(20) | "Mine.\(.)" + ("-with-a-long-name" * (. % 3) // "") | ., "\(.)@base"] as $names
    | .cases = [.cases[0] | (1, 10, 100000) as $n | (1, 1048577) as $size
        | . + {id: "crowd/count=\($n)/size=\($size)", benchmark: "crowd", params: {count: $n, size: $size},
               units: {size: "bytes"}, verdict: {baseline: "Mine.0", winners: $names[$n % 7:][:$n % 9 + 1]},
               strategies: [$names | to_entries[] | ran(.value; 100 + .key * $n) + {summary: "Does its best"}
                            | .us += {pack: .us.time, send: .us.time,
                                      stall: (.us.time | walk((numbers | . - 120) // .))}]}]
    | .cases += [.cases[0] + {id: "alone", benchmark: "alone"}]
    | .cases += [.cases[] | . + {id: "by-stall/\(.id)", benchmark: "by-stall-\(.benchmark)", rank_by: "stall"}]'
for options in "" "--width 85mm --grey" "--width 60mm"; do
    figures_hold crowd "$options" crowd.json
    rm -r crowd
done
