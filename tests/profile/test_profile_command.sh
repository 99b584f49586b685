#!/usr/bin/env bash
# `profile` behaves like `time`, and says why when it cannot record.
# shellcheck source=tests/profile/profiling.sh
source "$(dirname "$0")/profiling.sh"

exits 7 gpubench profile sh -c 'cat; echo "$@"; echo complaint >&2; exit 7' sh -o --help <<<input
[[ $(<"$scratch/out") == $'input\n-o --help' ]] || fail "input, output or arguments changed"
says complaint
says "sh made no CUDA call"
[[ ! -e results ]] || fail "something was written without a trace"

# Ignored and blocked signals, cores and descriptors are the program's own.
state='grep -E "^(Sig(Blk|Ign)|Cpus_allowed):" /proc/self/status; ls /proc/self/fd'
OMP_PROC_BIND=true exits 0 record none.json sh -c "$state"
[[ $(<"$scratch/out") == "$(sh -c "$state")" ]] || fail "the program starts otherwise"

exits 0 gpubench profile --no-advice -- "$subject" driver
says "saved the trace in results/subject-"
exits 0 gzip --test results/subject-*.trace.json.gz

echo precious >old.json
kept() { [[ $(<old.json) == precious ]] || fail "the old file is lost"; }
exits 127 record old.json no-such-program
says "cannot run no-such-program: No such file or directory"
exits 126 record none.json ./old.json
says "Permission denied"
exits 0 record old.json true
says "old.json is left as it was"
exits 2 record old.json cat old.json
says "would replace old.json"
exits 2 record old.json/trace.json touch ran
exits 2 record - touch ran
[[ ! -e ran ]] || fail "the program ran though its trace could not be saved"

# The program runs on without a recording.
runs_alone() {
    prints played
    says "$1"
    kept
}
exits 0 gpubench profile -o old.json --cupti /no/libcupti.so -- "$subject" driver
runs_alone "CUPTI, NVIDIA's profiling library, was not found"
exits 0 gpubench profile -o old.json --cupti libm.so.6 -- "$subject" driver
runs_alone "libm.so.6 is not CUPTI"
GPUBENCH_EMULATOR_CUPTI_TAKEN=1 exits 0 record old.json "$subject" driver
runs_alone "another profiler is using CUPTI"
CUDA_INJECTION64_PATH=/opt/other.so exits 0 record old.json "$subject" driver
runs_alone "another profiler has set CUDA_INJECTION64_PATH"
TMPDIR=$PWD/missing exits 0 record old.json "$subject" driver
runs_alone "set TMPDIR"

# A limit on the size of files stands in for a full disk: for the recorder, then for the trace too.
exits 0 record part.json.gz bash -c "ulimit -f 600 && exec $subject threads"
prints played
says "recording stopped early"
exits 5 gpubench compare part.json.gz part.json.gz
says "part.json.gz is incomplete: recording stopped early"
(ulimit -f 3000 && exits 0 record old.json "$subject" threads)
runs_alone "the trace is not saved: old.json: cannot write"
says "$(at upload)"
exits 3 record /dev/full sh -c "$subject driver; exit 3"
says "No space left on device"

# interrupt SIGNAL TARGET: sends it to the job (-) as a terminal does, or to gpubench alone.
interrupt() {
    set -m
    "$build/gpubench-emulated" profile --no-advice -o "$1.json" -- "$subject" driver pause >paused 2>"$scratch/err" &
    set +m
    until grep -q paused paused; do sleep 0.05; done
    kill -s "$1" -- "$2$!"
    wait $!
}
for how in "130 INT -" "143 TERM"; do
    read -r code signal target <<<"$how"
    : >paused
    exits "$code" interrupt "$signal" "$target"
    list "$signal.json"
    has_site "$(at driver-copy)" cuMemcpyHtoD upload 1 1000
done

# A signal reaches the program once, whether it is sent to the job or to gpubench alone. While
# gpubench is stopped the program takes its own, so a second would not merge with that.
waits() { until (($(grep -c waiting signals) >= $1)); do sleep 0.02; done; }
: >signals
set -m
(trap '' HUP && PATH='' exec "$build/gpubench-emulated" profile --no-advice -o signals.json -- "$subject" count-signals driver) >signals 2>"$scratch/err" &
set +m
waits 1
kill -USR1 $!
waits 2
kill -STOP $!
kill -USR1 -- -$!
waits 3
kill -CONT $!
sleep 0.5
kill -HUP $!
# It also does after something like `killall cat`, which ends the process that tells the two apart.
witness=$(grep -hs "(cat) . $! " /proc/[0-9]*/stat || true)
kill -USR2 "${witness%% *}"
sleep 1
kill -USR2 $!
until grep -q played signals; do sleep 0.02; done
wait -f $!
[[ $(grep -c waiting signals) == 3 ]] || fail "a signal came twice"
exits 0 gpubench compare signals.json signals.json # under nohup, a hangup leaves the trace complete

# The counts of a process that outlives the program are not whole.
: >paused
exits 0 record early.json sh -c "$subject driver pause >paused & echo \$! >pid
                                 until grep -q paused paused; do sleep 0.05; done"
kill "$(<pid)"
says "process $(<pid) is still running"
exits 5 gpubench compare early.json early.json

[[ -z $(ls -A "$TMPDIR") && -z $(find . -name '.gpubench-*') ]] || fail "temporary files are left"
