#!/usr/bin/env bash
# The suite `custom`: users' tasks, their checks and phases, and parameters of any name.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"

# custom STRATEGIES [PARAMS [MEMBERS]]
custom() {
    echo "{\"measure\": {\"rounds\": 1}, \"benchmarks\": [{\"suite\": \"custom\", \"strategies\": [$1],
        \"params\": ${2:-{\}} ${3:+, $3}}]}" >c.json
}
run() { gpubench -c c.json --plugin tasks.so -o r.json "$@"; }

exits 0 gpubench -c "$checkout/examples/plugins/stage.json" --plugin stage.so --set count=300 --smoke -o r.json
holds r.json '.cases[0] | .id == "stage/count=300" and .bytes == 2400 and
    (.strategies[0] | .verified and (.us | has("allocate") and has("upload") and has("kernel") and has("download")))'
exits 2 gpubench -c "$checkout/examples/plugins/stage.json"
says "give one with --plugin"

# Only a task that declares bytes has a bandwidth.
custom '"fills", "sizeless"' '{"declared": [0, "1KiB", "2KiB"]}'
exits 0 run
holds r.json '[.cases[] | .bytes, .strategies[].counters.bytes] == [0, null, null, 0, 1024, null, 0, 2048, null]'
jq '.environment.emulated = false | .cases |= .[1:2]' r.json >real.json
exits 0 gpubench show real.json
prints GB/s
jq '.environment.emulated = false | .cases |= .[:1]' r.json >real.json
exits 0 gpubench show real.json
omits GB/s
exits 0 gpubench report r.json -o report
exits 0 gpubench export r.json --format github
holds out 'map(.name) | index("emulated/custom/declared=1024/fills")'

custom '"fills"' '{"declared": 8, "bytes": 1, "file": "a.bin", "time_us": 2}'
exits 0 run
exits 0 gpubench export r.json
prints '"params.bytes","declared","params.file","params.time_us","time_us"'
[[ -z $(head -1 out | tr , '\n' | sort | uniq -d) ]] || fail "two columns have one name"

custom '"fills"' '{}' '"rank_by": "fill"'
exits 0 run
holds r.json '.cases[0] | .id == "custom" and .rank_by == "fill" and .verdict.note == null'
custom '"no-reset"'
exits 0 run
holds r.json '.cases[0].verdict.note | test("without .reset.")'

caught() {
    custom "\"fills\", \"$1\""
    exits 3 run
    says "/$1 failed: $2"
    holds r.json '[.cases[0].strategies[].verified] == [true, false]'
}
# shellcheck disable=SC2016 # the backquotes are text
{
    caught idle '`check` of tasks.so failed: not filled'
    caught once '`check` of tasks.so failed: not filled'
    caught trusts '`check` passes before the first run'
    caught weak-reset '`check` passes right after `reset`'
    caught no-phases 'the task starts the phase "fill", which is not in its `phases`'
    caught bad-close '`close` of tasks.so failed: a buffer is still in use'
}

# A mistyped number is not taken for a missing one.
custom '"fills"' '{"declared": "4 KiBB"}'
exits 3 run
says '"declared" must be a number, not "4 KiBB"'

# Nor is a mistyped name. Any other that no task asks for is pointed out.
for name in decalred Declared declared_bytes; do
    custom '"fills"' "{\"$name\": 4096}"
    exits 3 run
    says "the task reads no parameter \"$name\"; did you mean \"declared\"?"
done
custom '"fills"' '[{"declared": 1, "declared2": 1}, {"repeat": 1}, {"declared": 1}]'
exits 0 run
holds r.json '[.cases[].verdict.note] ==
    ["no task asks for the parameter \"declared2\"", "no task asks for the parameter \"repeat\"", null]'

# A build that has lost its work fails the gate, and is not called faster.
custom '"fills"'
exits 3 gpubench -c c.json --plugin tasks-deleted.so --against tasks.so -o r.json
holds r.json '[.cases[0].strategies[] | .name, .verified] == ["fills", false, "fills@base", true]'
exits 3 gpubench compare r.json --force

# told PARAMS EXPECTED [OPTION...]: what the task is told in each case, by the result's config too.
told() {
    custom '"recites"' "$1"
    exits 0 run "${@:3}"
    holds r.json "[.cases[].strategies[0].reason] == $2"
    jq .config r.json >c.json
    exits 0 run
    holds r.json "[.cases[].strategies[0].reason] == $2"
}
told '{"size": {"from": "1KiB", "to": 4096, "times": 4}, "batch": 8}' '["<batch|8><size|1024>", "<batch|8><size|4096>"]'
holds r.json '.cases[1].id == "custom/batch=8/size=4096"'
told '{"a": [0.5, -3, 1e3, true, "1.50", "no"]}' '["<a|0.5>", "<a|-3>", "<a|1000>", "<a|true>", "<a|1.50>", "<a|no>"]'
told '{"mode": ["Fast", "fast", " 4 KiB"], "wait": "2ms"}' \
    '["<mode|Fast><wait|2ms>", "<mode|fast><wait|2ms>", "<mode|4096><wait|2ms>"]'
told '[{"n": 1}, {"share": "5%"}]' '["<n|1>", "<share|5%>"]'
told '{"n": 1}' '["<n|auto>", "<n|7>"]' --set N=auto,7
path="data/a rather long name, with <markup> and ünïcode, of a file.bin"
told "{\"input\": \"$path\"}" "[\"<input|$path>\"]"
exits 0 gpubench report r.json -o report

refuses() {
    custom '"recites"' "$1"
    exits 2 run "${@:3}"
    says "$2"
}
refuses '{"a/b": 1}' 'no "/" or "="'
refuses '{"a": null}' 'params.a: expected a number, a text, true or false'
refuses '{"a": [[1]]}' 'expected a number'
refuses '{"a": []}' 'the list is empty'
refuses '{"a": ""}' 'a value must have 1 to'
refuses '{"a": {"from": 0.5, "to": 2, "step": 1}}' 'a range needs'
refuses '{"a": 1, "A": 2}' 'is repeated'
refuses '[3]' 'expected an object'
refuses "$(jq -nc '[range(33) | {"p\(.)": 1}] | add')" 'more than 32 parameters'
refuses '{"count": 1}' 'did you mean "count"?' --set cuont=2
refuses '{"a": "x"}' 'a value must have 1 to' --set a=
