#!/usr/bin/env bash
# What each release offered keeps working. The fixtures are frozen.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
fixtures=tests/fixtures

exits 0 gpubench -c "$fixtures/config-1.0.json" --dry-run
awk '/\// { print $NF }' "$scratch/out" | diff - "$fixtures/ids-1.0.txt" || fail "the ids have changed"

# The shipped configs. A line of their ids has a case, and then its strategies.
for config in "$fixtures"/configs-1.1/*.json; do
    exits 0 gpubench -c "$config" --dry-run
    awk '/\// { print $NF }' "$scratch/out" >>"$scratch/ids"
done
awk '{ for (i = 2; i <= NF; i++) print $1 "/" $i }' "$fixtures/ids-1.1.txt" | sort | diff - <(sort "$scratch/ids") ||
    fail "the ids have changed"

while read -r command flags; do
    exits 0 gpubench "$command" --help
    for flag in $flags; do
        grep -qE -- " ${flag}[ ,]" "$scratch/out" || fail "$command has lost $flag"
    done
done < <(cat "$fixtures"/flags-*.txt)

# Real results open whole: every row and median comes out again, and their configs give their ids.
for result in "$fixtures"/result-*.json; do
    exits 0 gpubench export "$result" --format github
    expected=$(jq -c '[.cases[] | . as $c | .strategies[] | select(.status == "ok")
        | [$c.id + "/" + .name, .us[$c.rank_by].median]]' "$result")
    holds "$scratch/out" "length > 3 and map(select(.unit == \"us\") | [.name, .value]) == $expected"
    gpu=$(jq -r .environment.gpu "$result")
    mapfile -t strategies < <(jq -r '[.cases[].strategies[].name] | unique[]' "$result")
    exits 0 gpubench show "$result" --full
    for text in "$gpu" "${strategies[@]}"; do prints "$text"; done
    exits 0 gpubench report "$result" -o "$scratch/report"
    exits 0 cat "$scratch/report/report.md"
    for text in "$gpu" "${strategies[@]}" .svg; do prints "$text"; done

    jq '.environment.date = "2100-01-01T00:00:00Z"' "$result" >"$scratch/later.json"
    exits 0 gpubench compare "$result" "$scratch/later.json"
    prints "$(jq length <<<"$expected") unchanged"
    exits 0 gpubench history "$result" "$scratch/later.json" --format json
    holds "$scratch/out" "[.rows[] | select(.of == \"time\" and .runs == 2).id] | sort == ($expected | map(.[0]) | sort)"

    jq .config "$result" >"$scratch/config.json"
    exits 0 gpubench -c "$scratch/config.json" --dry-run
    while read -r id; do prints "$id"; done < <(jq -r '.cases[] | "\(.id)/\(.strategies[].name)"' "$result")
done

# Release 1.1 did not record that the phase `kernel` depends on `upload`.
result=$fixtures/result-1.1-layout.json
jq '.environment.date = "2100-01-01T00:00:00Z"' "$result" >"$scratch/later.json"
exits 0 gpubench compare "$result" "$scratch/later.json" --format json
kernels=$(jq -c '[.cases[] | select(.rank_by == "kernel") | "\(.id)/\(.strategies[].name)"]' "$result")
holds "$scratch/out" "[.rows[] | select(.id | IN(${kernels}[])).bound_by] | unique == [\"device\"]"

# A trace that `profile` wrote on a GPU, of a loop that pins, uploads, waits and frees.
trace=$fixtures/trace-1.2.json.gz
exits 0 gpubench sites "$trace" --format json
holds "$scratch/out" '[.sites[] | select(.repeats) | [.site, .call, .calls, .bytes // 0]] | sort == [
    ["losses.cu:54", "cudaHostAlloc", 60, 1006632960], ["losses.cu:56", "cudaMemcpyAsync", 60, 1006632960],
    ["losses.cu:58", "cudaStreamSynchronize", 60, 0], ["losses.cu:59", "cudaFreeHost", 60, 1006632960]]'
holds "$scratch/out" '.sites[] | select(.line == 56) | .memory == "pinned" and (.gpu_us | round) == 21675'
exits 0 gpubench import "$trace" -o "$scratch/imported.json"
exits 0 gpubench -c "$scratch/imported.json" --dry-run
zgrep -v '"name":"cudaHostAlloc"' "$trace" >"$scratch/fewer.json"
exits 0 gpubench compare "$trace" "$scratch/fewer.json"
exits 1 gpubench compare "$scratch/fewer.json" "$trace"
prints losses.cu:54

jq '.version = 1000' "$result" >"$scratch/newer.json"
exits 2 gpubench show "$scratch/newer.json"
says "newer"

for recorded in results/recorded/*.json results/recorded/*/*.json; do
    holds "$recorded" '.complete and (.environment.emulated | not) and
        all(.cases[].strategies[]; .status == "skipped" or .verified)'
    exits 0 gpubench show "$recorded"
done
