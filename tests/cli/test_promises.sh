#!/usr/bin/env bash
# What release 1.0 offered keeps working. The fixtures are frozen.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
fixtures=tests/fixtures

exits 0 gpubench -c "$fixtures/config-1.0.json" --dry-run
awk '/\// { print $NF }' "$scratch/out" | diff - "$fixtures/ids-1.0.txt" || fail "the ids have changed"

while read -r command flags; do
    exits 0 gpubench "$command" --help
    for flag in $flags; do
        grep -qE -- " ${flag}[ ,]" "$scratch/out" || fail "$command has lost $flag"
    done
done <"$fixtures/flags-1.0.txt"

# Real results open whole: every row and median comes out again, and their configs give their ids.
for result in "$fixtures"/result-1.0*.json; do
    exits 0 gpubench export "$result" --format github
    expected=$(jq -c '[.cases[] | . as $c | .strategies[] | select(.status == "ok")
        | [$c.id + "/" + .name, .us[$c.rank_by].median]]' "$result")
    holds "$scratch/out" "length > 3 and map(select(.unit == \"us\") | [.name, .value]) == $expected"
    exits 0 gpubench show "$result" --full
    prints "NVIDIA H100"
    jq '.environment.date = "2100-01-01T00:00:00Z"' "$result" >"$scratch/later.json"
    exits 0 gpubench compare "$result" "$scratch/later.json"
    prints "$(jq length <<<"$expected") unchanged"

    jq .config "$result" >"$scratch/config.json"
    exits 0 gpubench -c "$scratch/config.json" --dry-run
    while read -r id; do prints "$id"; done < <(jq -r '.cases[] | "\(.id)/\(.strategies[].name)"' "$result")
done

jq '.version = 1000' "$result" >"$scratch/newer.json"
exits 2 gpubench show "$scratch/newer.json"
says "newer"

for recorded in results/recorded/*.json results/recorded/*/*.json; do
    holds "$recorded" '.complete and (.environment.emulated | not) and
        all(.cases[].strategies[]; .status == "skipped" or .verified)'
    exits 0 gpubench show "$recorded"
done
