#!/bin/bash
# Runs a case on 2 nodes of 4 GPUs, and submits itself again until the case has finished:
#
#     sbatch job.slurm car.toml
#
#SBATCH --job-name=eddyline
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=04:00:00
set -euo pipefail

case_file=$1
output=$(basename "$case_file" .toml).out

restart=()
if [[ -e $output/checkpoint.h5 || -e $output/checkpoint-previous.h5 ]]; then restart=(--restart); fi

# Ten minutes short of the job's time, which leaves room to write the checkpoint and the fields.
srun eddyline run "$case_file" --output "$output" --wall-limit "${WALL_LIMIT:-03:50:00}" "${restart[@]}"

# A run that was cancelled, or that reached time.max_steps, is not taken up again.
if grep -q '"stopped_by": "wall_limit"' "$output/summary.json"; then sbatch "$0" "$case_file"; fi
