# shellcheck shell=bash disable=SC2154 # common.sh sets scratch and build
# Checks of a report's figures, as they are really drawn. Source this after common.sh.

# Only DejaVu Sans, the widest font that a figure is likely to get.
echo "<fontconfig><dir>$(dirname "$(fc-match -f '%{file}' 'DejaVu Sans')")</dir>
    <cachedir>$scratch/font-cache</cachedir>
    <alias><family>Arial</family><prefer><family>DejaVu Sans</family></prefer></alias>
    </fontconfig>" >"$scratch/fonts.conf"
export FONTCONFIG_FILE=$scratch/fonts.conf

# faults_of_text FOLDER: prints each word of its PDFs that leaves the page, is printed over another or
# is cut short, and each figure that lacks letters which its script has.
faults_of_text() {
    local scripts=("$1"/*.gp)
    pdfunite "${scripts[@]/%gp/pdf}" "$scratch/all.pdf"
    pdftotext -bbox "$scratch/all.pdf" - | LC_ALL=C awk -F'"' '
        function letters(text) {
            gsub(/&[a-z]+;|\\[0-7][0-7][0-7]/, "", text)
            return gsub(/[A-Za-z0-9]/, "", text)
        }
        FILENAME != "-" {
            if (FNR == 1) name[++figures] = FILENAME
            if (/^set label "/) missing[figures] += letters($2)
            next
        }
        /<page / { page++; width = $2; height = $4; n = 0 }
        /<word / {
            word = $9; gsub(/^>|<\/word>$/, "", word); missing[page] -= letters(word)
            n++; left[n] = $2 + 0; top[n] = $4 + 0; right[n] = $6 + 0; bottom[n] = $8 + 0; text[n] = word
            if (left[n] < 0 || top[n] < 0 || right[n] > width || bottom[n] > height)
                print name[page] ": off the page: " word
            if (word ~ /\.\.\.$/) print name[page] ": cut short: " word
            for (i = 1; i < n; i++)
                if (left[i] < right[n] - 0.5 && left[n] < right[i] - 0.5 &&
                    top[i] < bottom[n] - 0.5 && top[n] < bottom[i] - 0.5)
                    print name[page] ": overprinted: " text[i] " and " word
        }
        END { for (i = 1; i <= figures; i++) if (missing[i]) print name[i] ": lost letters: " missing[i] }
    ' "${scripts[@]}" -
}

# faults_of_legends FOLDER RESULT...: prints each strategy that a figure should name and does not.
faults_of_legends() {
    local folder=$1 file prefix=
    shift
    (cd "$folder" && grep -o '>[^<>]*</t' -- *.svg) |
        sed -E 's/(-[0-9]+)?\.svg:>/\t/; s/<\/t$//' >"$scratch/named"
    for file; do
        (($# == 1)) || prefix=$(basename "$file" .json)-
        jq -r --arg prefix "$prefix" '.cases[] | . as $case | "\($prefix)\(.benchmark)-" as $stem
            | (.strategies[] | select(.us[$case.rank_by]) | "\($stem)\("time", "bandwidth")\t\(.name)"),
              (.strategies[] | select(.us.stall) | "\($stem)stall\t\(.name)"),
              "\($stem)winners\t\(.verdict.winners[]?)"' "$file"
    done | awk -F'\t' 'FILENAME != "-" { # A long name takes several lines.
            drawn[$1]
            for (i = 6; i > 0; i--) { lines[i] = lines[i - 1] $2; named[$1 "\t" lines[i]] }
            next
        }
        ($1 in drawn || $1 ~ /-time$/) && !($0 in named) { print "not named: " $0 }' "$scratch/named" -
}

# figures_hold FOLDER OPTIONS RESULT...: reports into the folder, and checks every figure.
figures_hold() {
    local options
    read -ra options <<<"$2"
    exits 0 "$build/gpubench" report "${@:3}" -o "$1" --format pdf "${options[@]}"
    { faults_of_text "$1/figures" && faults_of_legends "$1/figures" "${@:3}"; } >"$scratch/out"
    [[ ! -s $scratch/out ]] || fail "faults in the figures of $1"
    xmllint --noout "$1"/figures/*.svg || fail "an SVG of $1 is malformed"
}
