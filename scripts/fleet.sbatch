#!/usr/bin/env bash
# Runs a config on every GPU of every node in the job, and gathers the results in one report:
#
#     sbatch --nodes=16 --gpus-per-node=8 scripts/fleet.sbatch CONFIG FOLDER [OPTION...]
#
# FOLDER must be shared between the nodes; each job writes to FOLDER/JOB_ID. Options go to each run.
# GPUBENCH names the program, if it is not `gpubench` on the PATH.
#
# One bad node must stop neither the others nor the report. So the job outlives a node that goes
# down, and is told when its time is nearly up, in case one hangs.
#SBATCH --job-name=gpubench
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
#SBATCH --no-kill
#SBATCH --signal=B:USR1@120
set -euo pipefail
shopt -s nullglob

if (($# < 2)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
    echo "usage: sbatch --nodes=N --gpus-per-node=G fleet.sbatch CONFIG FOLDER [OPTION...]" >&2
    exit 2
fi
export GPUBENCH=${GPUBENCH:-gpubench}
config=$1
folder=$2/$SLURM_JOB_ID
shift 2

# run_on_node FOLDER OPTION...: a node's GPUs take turns, since they share its memory and often its
# PCIe switches. Files go by the node's name, as nodes in containers may share a host name.
# shellcheck disable=SC2317 # srun calls it.
run_on_node() {
    local folder=$1 node=$SLURMD_NODENAME device code worst=0
    for ((device = 0; device < ${SLURM_GPUS_ON_NODE:-1}; device++)); do
        echo "$node, device $device: did not finish" >"$folder/$node.status"
        code=0
        "$GPUBENCH" --device "$device" --label "host=$node" --quiet \
            -o "${folder//%/%%}/$node-%d.json" "${@:2}" || code=$?
        ((code == 0)) || echo "$node, device $device: exit $code" >>"$folder/$node.failed"
        worst=$((code > worst ? code : worst))
    done
    : >"$folder/$node.status"
    return "$worst"
}

"$GPUBENCH" -c "$config" --dry-run "$@" >/dev/null
mkdir -p "$folder"
mapfile -t nodes < <(scontrol show hostnames)
for node in "${nodes[@]}"; do
    echo "$node: did not start" >"$folder/$node.status"
done

status=0
trap 'echo "fleet.sbatch: the time is nearly up; reporting what there is" >&2' USR1
srun --kill-on-bad-exit=0 --wait=0 --no-kill bash -c "$(declare -f run_on_node); run_on_node \"\$@\"" \
    node "$folder" -c "$config" "$@" &
wait $! || status=$?

# A GPU that gave no result cannot be in the report, so the faults are listed beside it.
faults=("$folder"/*.failed "$folder"/*.status)
sort --version-sort "${faults[@]}" | tee "$folder/failed.txt" >&2
rm "${faults[@]}"
[[ ! -s $folder/failed.txt ]] || ((status)) || status=1
results=("$folder"/*.json)
((${#results[@]} == 0)) || "$GPUBENCH" report "${results[@]}" -o "$folder/report"
exit "$status"
