#!/usr/bin/env bash
# Submits a sweep as a Slurm job array, and a job that merges its shards into FOLDER/merged.
# The same command resumes shards that did not finish. docs/clusters.md has examples.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

refuse() {
  echo "submit: $*" >&2
  exit 2
}
(($# >= 3)) || refuse "usage: $0 SWEEP.json FOLDER SHARDS [options of sbatch]"
sweep=$(realpath -m -- "$1")
folder=$(realpath -m -- "$2")
shards=$3
shift 3
most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }')
if [[ ! $shards =~ ^[1-9][0-9]{0,6}$ ]] || ((shards > most)); then
  refuse "SHARDS is $shards; it must be from 1 to this cluster's MaxArraySize, $most"
fi
[[ ! -e $folder/merged ]] || refuse "$folder/merged exists already"
# sbatch's --output has no way to spell one.
[[ $folder != *\\* ]] || refuse "the folder's path has a backslash"
VOXPIX=${VOXPIX:-$root/build/bin/voxpix}
program=$(command -v "$VOXPIX") || refuse "VOXPIX=$VOXPIX is no program"
program=$(realpath -- "$program")
"$program" sweep "$sweep" --shard "$((shards - 1))/$shards" --dry-run >/dev/null
export VOXPIX_DATA=${VOXPIX_DATA:-$root/data}

# Paths reach the jobs as arguments, never as text in a script; only --output needs its % doubled.
mkdir -p "$folder/logs"
logs=${folder//%/%%}/logs
array=$(sbatch --parsable --job-name voxpix --array "0-$((shards - 1))" --export ALL \
  --output "$logs/shard-%a.log" --open-mode append "$@" \
  "$root/ci/slurm/shard.sh" "$program" "$sweep" "$folder" "$shards")
array=${array%%;*}
# After any ending: a shard with a wrong result exits 1, and merging names a shard that is missing.
# The last --dependency counts. The user's own holds back the array, and so the merge too.
merge=$(sbatch --parsable --job-name voxpix-merge --export ALL \
  --output "$logs/merge.log" --open-mode append "$@" --dependency "afterany:$array" \
  "$root/ci/slurm/merge.sh" "$program" "$root" "$folder")
echo "Job $array measures $shards shards, and job ${merge%%;*} merges them into $folder/merged"
