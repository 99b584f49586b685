#!/usr/bin/env bash
# The worker process: whatever a plug-in does to it costs one row, and no process is left behind.
# shellcheck source=tests/cli/plugging.sh
source "$(dirname "$0")/plugging.sh"

# costs_one_row WAY REASON [OPTION...]: the plug-in misbehaves in the second of three cases.
costs_one_row() {
    CRASH=$1 exits 3 gpubench -c c.json --plugin unsound.so -o r.json "${@:3}"
    says "count=4/size=100/from=pinned/crashes failed: $2"
    holds r.json '.complete and [.cases[].strategies[].verified] == [true, true, true, false, true, true]'
}

# The sanitizer would turn a crash into an exit of its own.
export ASAN_OPTIONS=handle_segv=0 UBSAN_OPTIONS=handle_segv=0
uploads '"split", "crashes"' '3, 4, 5'
costs_one_row null "the worker process crashed (Segmentation fault)"
costs_one_row stack "the worker process crashed (Segmentation fault)"
costs_one_row abort "the worker process crashed (Aborted)"
costs_one_row exit "the worker process exited with status"
costs_one_row _exit "the worker process exited with status 0"
costs_one_row kill "the worker process was killed"
exits 0 gpubench show r.json

# gone PID...: each has ended within two seconds, whether or not it has been reaped.
gone() {
    for pid in "$@"; do
        for _ in {1..40}; do
            grep -qs '^State:.[^Z]' "/proc/$pid/status" || continue 2
            sleep 0.05
        done
        kill -KILL "$pid"
        fail "process $pid is left behind"
    done
}
hanging() { sed -n 's/^process \([0-9]*\) hangs$/\1/p' err; }

costs_one_row hang "timed out after 2.00 s" --timeout 2
mapfile -t pids < <(hanging)
((${#pids[@]} == 2)) || fail "the plug-in has not forked"
gone "${pids[@]}"

# A signal ends a run whose worker hangs.
CRASH=hang "$build/gpubench-emulated" -c c.json --plugin unsound.so -o r.json >out 2>err &
run=$!
until [[ $(hanging | wc -l) == 2 ]]; do sleep 0.05; done
mapfile -t pids < <(hanging)
kill -TERM "$run"
code=0
wait "$run" || code=$?
((code == 143)) || fail "exit $code, not 143"
holds r.json '.complete == false and (.cases | length) == 1'
gone "${pids[@]}"

# One that is sent to the worker alone, whose id nvidia-smi shows, ends the run too. No row fails of
# it, nor of the job's being suspended for longer than the time limit.
"$build/gpubench-emulated" -c long.json -o stopped.json --timeout 1 >suspended 2>err &
run=$!
until grep -qs "Emulated run" suspended; do sleep 0.05; done
worker=$(pgrep --parent "$run")
kill -STOP "$worker"
sleep 0.1
kill -STOP "$run"
sleep 1.1
kill -CONT "$run"
sleep 0.2
kill -CONT "$worker" || fail "the worker was killed for the time that its parent was stopped"
kill -TERM "$worker"
code=0
wait "$run" || code=$?
((code == 143)) || fail "exit $code, not 143"
! grep failed err || fail "a row has failed"

# A worker dies with its parent.
"$build/gpubench-emulated" -c long.json -o killed.json >out 2>err &
run=$!
until worker=$(pgrep --parent "$run"); do sleep 0.05; done
kill -KILL "$run"
wait "$run" 2>/dev/null || true
gone "$worker"

# Neither its working folder nor what it prints reaches the result.
CRASH=wander exits 0 gpubench -c c.json --plugin unsound.so -o here.json
holds here.json '.complete and all(.cases[].strategies[]; .verified)'
CRASH=wander exits 0 gpubench -c c.json --plugin unsound.so -o -
holds out .complete
says "now elsewhere"

CRASH=wander "$build/gpubench-emulated" -q -c c.json --plugin unsound.so -o closed.json <&- >&- 2>&- ||
    fail "exit $? with closed standard streams"

# A thread that a plug-in starts as it is loaded is there when it runs.
cc -x c -shared -fPIC "${includes[@]}" -o threaded.so - <<END
#include <pthread.h>
#include <unistd.h>
#include <gpubench/plugin.h>
static pthread_t thread;
static pid_t home;
static void *idle(void *unused) { for (;;) pause(); }
__attribute__((constructor)) static void start(void) { home = getpid(); pthread_create(&thread, 0, idle, 0); }
static cudaError_t open_it(void **s, struct gpubench_case *job)
{ return gpubench_decline(job, home == getpid() ? "the thread is here" : "the thread is lost"); }
static cudaError_t copy(void *s, const struct gpubench_piece *p, size_t n, cudaStream_t t) { return 0; }
static const struct gpubench_copy_strategy all[] = {{"threaded", .open = open_it, .copy = copy}};
GPUBENCH_PLUGIN(.copies = all, .copy_count = 1);
END
uploads '"threaded"'
exits 0 gpubench -c c.json --plugin threaded.so -o r.json
holds r.json '.cases[0].strategies[0].reason == "the thread is here"'

for limit in 0 -1 soon 5kg ''; do
    exits 2 gpubench -c small.json --timeout "$limit"
    says "--timeout: "
done
exits 2 gpubench -c small.json --timeout 5m --no-worker
says "--no-worker"
