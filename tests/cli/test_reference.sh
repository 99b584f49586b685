#!/usr/bin/env bash
# What is generated from the suites' tables is current, and agrees with the config reader.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

schema=schema/config.schema.json

# is_current FILE ARGUMENT...
is_current() {
    exits 0 gpubench "${@:2}"
    cmp -s "$scratch/out" "$1" || fail "$1 is out of date; run: build/gpubench ${*:2} > $1"
}
is_current $schema schema
is_current docs/suites.md list --markdown

# The scripts install each library that the manual says a build needs.
mapfile -t packages < <(sed -n '/^| Building /,/^| Measuring /{/^| |/p}' docs/install.md | grep -oE '[a-z0-9]+-dev')
((${#packages[@]})) || fail "the manual names no package"
for package in "${packages[@]}"; do
    grep -qw -- "$package" scripts/setup.sh || fail "scripts/setup.sh does not install $package"
done

exits 0 gpubench list
(($(wc -L <"$scratch/out") <= 100)) || fail "a line is wider than 100 columns"
exits 0 gpubench list ' Copy'
prints "merged-blind"
prints "(opt-in)"
omits "managed-prefetch"
exits 2 gpubench list aloc
says 'did you mean "alloc"?'

# validate CONFIG...: a line that starts with ===[SUCCESS] for each that the schema accepts.
validate() { /usr/bin/jsonschema --output pretty "${@/#/--instance=}" $schema; }

# The shipped configs, and the examples of the manual.
awk -v folder="$scratch" '/^```$/ {file = ""} file {print >file} /^```json$/ {file = folder "/good-" NR ".json"}' \
    docs/configs.md
examples=("$scratch"/good-*.json)
mapfile -t shipped < <(find configs -name '*.json')
((${#shipped[@]})) || fail "no shipped config was found"
exits 0 validate "${shipped[@]}" "${examples[@]}"
for example in "${examples[@]}"; do
    exits 0 gpubench -c "$example" --dry-run
done

# Both the schema and the reader refuse each of these.
count=0
while read -r members; do
    count=$((count + 1))
    echo "{\"benchmarks\": [{$members}]}" >"$scratch/bad-$count.json"
    exits 2 gpubench -c "$scratch/bad-$count.json" --dry-run
done <<'END'
"name": "a"
"suite": "cpy"
"suite": "copy", "name": "a/b"
"suite": "copy", "strategy": ["pack"]
"suite": "copy", "strategies": ["pool"]
"suite": "copy", "baseline": "pool"
"suite": "copy", "rank_by": "free"
"suite": "copy", "measure": {"max_time": 2}
"suite": "copy", "params": {"passes": 1}
"suite": "copy", "params": [{"from": ["pinned", "disk"]}]
"suite": "copy", "params": {"count": 1.5}
"suite": "copy", "params": {"count": 10000001}
"suite": "copy", "params": {"count": {"from": 1, "to": 9}}
"suite": "copy", "params": {"size": "1,5MB"}
"suite": "copy", "params": {"sizes": [[1], [2]]}
"suite": "alloc", "params": {"size": 0}
END
exits 1 validate "$scratch"/bad-*.json
omits "===[SUCCESS]"
says "bad-$count.json"

# Every link in the manual leads to a file, and to a heading in it if it names one.
headings() { sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'; }
for page in README.md CHANGELOG.md docs/*.md; do
    while IFS='#' read -r file heading; do
        target=${file:+$(dirname "$page")/$file}
        [[ -e ${target:=$page} ]] || fail "$page links to $file, which does not exist"
        [[ -z $heading ]] || grep -qxF -- "$heading" <(headings "$target") || fail "$page links to no heading: $file#$heading"
    done < <(grep -oP '\]\(\K(?!https:)[^)]+' "$page")
done
