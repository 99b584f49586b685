#!/usr/bin/env bash
# fleet.sbatch on a cluster of two nodes with two GPUs each. scripts/check-fleet runs this.
# shellcheck source=tests/cli/common.sh
source tests/cli/common.sh
if (($$ != 1)); then
    echo "this starts a Slurm that trusts everyone; scripts/check-fleet keeps it to itself" >&2
    exit 2
fi
batch=$PWD/scripts/fleet.sbatch
cd "$scratch"
touch out err

# Slurm looks up names only on a machine that has some address besides 127.0.0.1.
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$scratch/slurm.conf
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool-%n
SlurmctldPidFile=$scratch/controller.pid
SlurmdPidFile=$scratch/%n.pid
GresTypes=gpu
NodeName=node[1-2] NodeHostname=node[1-2] NodeAddr=127.0.0.1,127.0.0.1 Port=[17001-17002] CPUs=1 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
END
echo "Name=gpu File=/dev/null,/dev/zero" >gres.conf
mkdir state spool-node{1,2}
slurmctld -D &>controller.log &
for node in node1 node2; do slurmd -D -N $node &>$node.log & done

# soon COMMAND...: waits for it to succeed.
soon() {
    for _ in {1..300}; do
        "$@" &>/dev/null && return
        sleep 0.2
    done
    tail -n 20 ./*.log >&2
    fail "not within a minute: $*"
}
both_idle() { [[ $(sinfo --noheader --format '%D %t') == "2 idle" ]]; }
soon both_idle

# The emulated program, but for the nodes that FAULT lists, as in "node2=hang".
cat >program <<END
#!/usr/bin/env bash
export GPUBENCH_EMULATOR_DEVICE_COUNT=2
case \$FAULT,\$* in
*\$SLURMD_NODENAME=no-driver*) export GPUBENCH_EMULATOR_DRIVER_VERSION=0 ;;
*\$SLURMD_NODENAME=one-gpu*) export GPUBENCH_EMULATOR_DEVICE_COUNT=1 ;;
*\$SLURMD_NODENAME=hang*--device*) exec sleep 1000 ;;
esac
exec "$build/gpubench-emulated" "\$@"
END
chmod +x program
echo '{"benchmarks": [{"suite": "alloc", "params": {"count": 2, "size": 4096}}]}' >"my config.json"

# submit FAULT [CONFIG]: sets `job`, and `folder` to where its results go.
submit() {
    echo "a job with the fault: $1"
    job=$(FAULT=$1 GPUBENCH=$scratch/program sbatch --parsable --nodes=2 --gpus-per-node=2 \
        --output "$scratch/out" "$batch" "${2:-my config.json}" "100% shared" --smoke --label commit=c1)
    folder="100% shared/$job"
}

has_ended() { [[ -z $(squeue --noheader --jobs "$job") ]]; }
first_node_is_done() { [[ -e $folder/node1-1.json ]]; }

# ends STATE RESULT...: the job ends so, and its report is of just those results.
ends() {
    soon has_ended
    [[ $(scontrol show job "$job") == *"JobState=$1 "* ]] || fail "the job is not $1: $(scontrol show job "$job")"
    [[ $(find "$folder" -name '*.json' -printf '%f\n' 2>/dev/null | sort | xargs) == "${*:2}" ]] ||
        fail "the results are not: ${*:2}"
    (($# == 1)) || grep -q "${2%.json}" "$folder/report/index.html" || fail "there is no report"
}

# lists LINE...: the faults of the job, in its folder and in its log.
lists() {
    [[ $(<"$folder/failed.txt") == "$(printf '%s\n' "$@")" ]] || fail "failed.txt has: $(<"$folder/failed.txt")"
    (($# == 0)) || prints "$1"
}

submit none
ends COMPLETED node{1,2}-{0,1}.json
lists
holds "$folder/node2-1.json" '.environment | .device == 1 and .labels == {host: "node2", commit: "c1"}'

submit node2=no-driver
ends FAILED node1-{0,1}.json
lists "node2, device 0: exit 4" "node2, device 1: exit 4"

# The first node also runs the batch script.
submit node1=no-driver
ends FAILED node2-{0,1}.json

submit node2=one-gpu
ends FAILED node1-{0,1}.json node2-0.json
lists "node2, device 1: exit 4"

submit node1=no-driver,node2=no-driver
ends FAILED
lists node{1,2}", device "{0,1}": exit 4"
omits '*.json'

submit none absent.json
ends FAILED
prints absent.json

# The signal is the one that the script asks for, shortly before the job's time is up.
submit node2=hang
soon first_node_is_done
scancel --batch --signal=USR1 "$job"
ends FAILED node1-{0,1}.json
lists "node2, device 0: did not finish"

submit node2=hang
soon first_node_is_done
scontrol update NodeName=node2 State=DOWN Reason=check
ends FAILED node1-{0,1}.json
lists "node2, device 0: did not finish"
