#!/usr/bin/env bash
# One task of the array that submit.sh starts.
set -uo pipefail
program=$1 sweep=$2 folder=$3 shards=$4
index=$SLURM_ARRAY_TASK_ID
run=$folder/shards/$index

failed=0
# Verdicts belong to the build, not to an input, so one shard gets them for all. They come
# first, so that a shard which runs out of time in them is unfinished, and is not merged.
if ((index == 0)) && "$program" doctor --require-gpu >/dev/null; then
  "$program" sanitize --resume -o "$run" || failed=1
  "$program" soak -o "$run" || failed=1
fi
"$program" sweep "$sweep" --shard "$index/$shards" -o "$run" || failed=1
exit $failed
