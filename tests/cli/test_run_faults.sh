#!/usr/bin/env bash
# What `gpubench run` saves when a call fails, a signal comes or the disk is full.
# shellcheck source=tests/cli/running.sh
source "$(dirname "$0")/running.sh"

# eventually COMMAND...: waits until the command succeeds.
eventually() {
    for _ in {1..600}; do
        "$@" 2>/dev/null && return
        sleep 0.05
    done
    kill -KILL "$run"
    fail "never true: $*"
}

# Starts the long config, and returns once its first case is finished.
start() {
    rm -f out
    "$build/gpubench-emulated" -c long.json "$@" >out 2>err &
    run=$!
    eventually grep -q merged out
}

# ends CODE: the run ends so within two seconds.
ends() {
    local began=${EPOCHREALTIME//[!0-9]/} code=0
    wait "$run" 2>/dev/null || code=$?
    [[ $code == "$1" ]] || fail "exit $code, not $1"
    ((${EPOCHREALTIME//[!0-9]/} - began < 2000000)) || fail "it took over two seconds to stop"
}

first_case_saved() {
    holds "$1" '.complete == false and .cases[0].benchmark == "quick" and .cases[0].strategies[0].verified'
    exits 0 gpubench show "$1"
}

for signal in INT TERM; do
    start -o "$signal.json"
    kill -"$signal" "$run"
    ends $((128 + $(kill -l "$signal")))
    says "saved 1 of 4 cases"
    first_case_saved "$signal.json"
done

# `timeout` signals the program and then its group. A pipe that nobody reads yet keeps the run alive.
mkfifo pipe
start -o pipe
kill -INT "$run"
sleep 0.1
kill -INT "$run"
timeout 10 cat pipe >twice.json
ends 130
first_case_saved twice.json

# A later signal is a new request, and is obeyed at once.
start -o pipe
kill -TERM "$run"
sleep 1.5
kill -TERM "$run"
ends 143

# SIGKILL leaves the old file or a valid one, and never an empty default file.
exits 0 gpubench -c small.json -o r.json
cp r.json old.json
start -o r.json
eventually grep -q '"complete":false' r.json
kill -KILL "$run"
ends 137
first_case_saved r.json
start
kill -KILL "$run"
ends 137
[[ -z $(find results -name '*.json' -empty) ]] || fail "an empty result is left"

# A full disk leaves the old file.
cramped() { (ulimit -f 1 && gpubench "$@"); }
cp old.json r.json
exits 2 cramped -c small.json --quiet -o r.json
says "r.json: cannot write"
cmp old.json r.json
[[ -z $(find . -name '*gpubench-*') ]] || fail "a draft is left"

# Where only the destination is full, the result is saved elsewhere.
exits 2 gpubench -c small.json -o /dev/full
says "instead"
holds gpubench-*.json .complete

# Where only standard output is full, the result is saved, and the cause is told once.
unheard() {
    exits 2 bash -c '"$@" >/dev/full' - "$build/gpubench-emulated" "$@"
    [[ $(grep 'cannot write' err) == "gpubench: standard output: cannot write: No space left on device" ]] ||
        fail "not told once"
}
unheard -c small.json -o unheard.json
holds unheard.json .complete
unheard export unheard.json
unheard show unheard.json

# A failed call costs one row, and so does a lost context, which each new worker meets here.
exits 3 with FAIL_CALL=100 gpubench -c small.json -o r.json
says cudaErrorOperatingSystem
holds r.json '.complete and any(.cases[].strategies[]; .verified)'
exits 3 with FAIL_CALL=5000 with FAIL_STICKY=1 gpubench -c long.json --only quick --only '*=3/split' -o r.json
says "cudaErrorLaunchFailure destroyed the CUDA context"
holds r.json '.complete and [.cases[].strategies[].status] == ["ok", "ok", "failed"]'

# Without a worker, it costs the rest of the run.
exits 3 with FAIL_CALL=5000 with FAIL_STICKY=1 gpubench -c long.json --no-worker -o r.json
says cudaErrorLaunchFailure
holds r.json '(.cases | length) == 2 and all(.cases[1].strategies[]; .verified | not)'
first_case_saved r.json
