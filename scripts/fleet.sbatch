#!/usr/bin/env bash
# Runs a config on every GPU of every node in the job, and gathers the results in one report:
#
#     sbatch --nodes=16 --gpus-per-node=8 scripts/fleet.sbatch CONFIG FOLDER [OPTION...]
#
# FOLDER must be shared between the nodes; each job writes to FOLDER/JOB_ID. Options go to each run.
# GPUBENCH names the program, if it is not `gpubench` on the PATH.
#
#SBATCH --job-name=gpubench
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_JOB_ID:-} ]]; then
    echo "usage: sbatch --nodes=N --gpus-per-node=G fleet.sbatch CONFIG FOLDER [OPTION...]" >&2
    exit 2
fi
export GPUBENCH=${GPUBENCH:-gpubench}
config=$1
folder=$2/$SLURM_JOB_ID
shift 2

# A node's GPUs take turns, since they share its memory and often its PCIe switches.
# shellcheck disable=SC2317 # srun calls it.
run_on_node() {
    local device worst=0
    for ((device = 0; device < ${SLURM_GPUS_ON_NODE:-1}; device++)); do
        "$GPUBENCH" --device "$device" --label "host=$SLURMD_NODENAME" --quiet "$@" || worst=$?
    done
    return "$worst"
}

"$GPUBENCH" -c "$config" --dry-run "$@" >/dev/null

# One bad node must not stop the others, nor the report that would show it.
status=0
srun --kill-on-bad-exit=0 --wait=0 bash -c "$(declare -f run_on_node); run_on_node \"\$@\"" node \
    -c "$config" -o "$folder/%h-%d.json" "$@" || status=$?
"$GPUBENCH" report "$folder"/*.json -o "$folder/report"
exit "$status"
