#!/usr/bin/env bash
# Checks, sweeps, sanitizes, soaks and reports with a program that is already built. It installs
# nothing. Arguments are further flags for `voxpix sweep`; docs/results.md lists the variables.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
sweeps=$root/harness/sweeps
profile=${PROFILE:-$([[ -n ${ITEM:-} ]] && echo full || echo quick)}
sweep=${SWEEP:-$sweeps/$profile.json}
all_steps="check sweep sanitize soak report"
steps=${STEPS:-$all_steps}
export VOXPIX_DATA=${VOXPIX_DATA:-$root/data}

refuse() {
  echo "measure: $*" >&2
  exit 2
}
VOXPIX=${VOXPIX:-$root/build/bin/voxpix}
program=$(command -v "$VOXPIX") || refuse "VOXPIX=$VOXPIX is no program"
[[ -n ${SWEEP:-} || -f $sweep ]] || refuse "PROFILE=$profile is none of quick, full, headline and ci"
"$root/ci/python.sh" -c 'import matplotlib, scipy' 2>/dev/null ||
  refuse "Python lacks matplotlib or scipy; install them, or name another with PYTHON="
if [[ -n ${ITEM:-} ]]; then
  needs=$("$root/ci/python.sh" -m plots cases "$ITEM")
  steps=${STEPS:-${needs%$'\n'*}}
  read -ra selection <<<"${needs#*$'\n'}"
  set -- "${selection[@]}" "$@"
fi
for step in $steps; do
  [[ " $all_steps " == *" $step "* ]] || refuse "STEPS has $step, which is none of: $all_steps"
done
listed=$("$program" sweep "$sweep" --list-plugins "$@")
mapfile -t plugins < <(printf %s "$listed")
plugins=("${plugins[@]/#/--plugin=}")

wanted() { [[ " $steps " == *" $1 "* ]]; }
is_complete() {
  "$root/ci/python.sh" -c 'import json, sys; exit(not json.load(sys.stdin)["complete"])' <"$1/run.json"
}
unfinished=.unfinished-flags # holds the flags of a run that we named, until its steps are done
flags=$(sed -E 's/--max-minutes[= ][^ ]*//; s/ //g' <<<"$*")
is_taken() { # by a finished run, by one with other flags, or by one whose inputs or code have changed
  local folder=$1 status=0
  shift
  [[ -f $folder/$unfinished ]] || { [[ -f $folder/run.json ]]; return; }
  [[ $(<"$folder/$unfinished") == "$flags" ]] || return 0
  "$program" sweep "$sweep" --dry-run -o "$folder" "$@" &>/dev/null || status=$?
  ((status == 1)) || return 1
  echo "measure: a plug-in, a package or an input has changed since $folder was stopped, so a new run starts" >&2
  rm "$folder/$unfinished"
}
take_folder() {
  RUN=$stem-$number
  mkdir -p "$(dirname "$RUN")"
  ln -sfn -- "$(basename "$RUN")" "$(dirname "$RUN")/latest"
}

# Without RUN: this program's unfinished run of this sweep, or else a new folder. Steps that do not
# sweep take its last run.
if [[ -z ${RUN:-} ]]; then
  key=$(cat "$program" "$sweep" "$sweeps"/*.json "$sweeps"/*/*.json 2>/dev/null | sha256sum || true)
  stem=${RESULTS:-$root/results}/$(basename "$sweep" .json)-${key:0:8}
  number=0
  if wanted sweep; then
    while ((++number)) && is_taken "$stem-$number" "$@"; do :; done
    take_folder
    mkdir -p "$RUN"
    echo "$flags" >"$RUN/$unfinished"
  else
    while ((++number)) && [[ -d $stem-$((number + 1)) ]]; do :; done
    ! wanted report || [[ -d $stem-$number ]] || refuse "there is no run to report on; add sweep to STEPS"
    take_folder
  fi
fi

# Status 1 is a finding, which belongs in the report, and 3 means that this machine cannot do it.
failed=()
run_step() {
  local status=0
  echo "== voxpix $*"
  "$program" "$@" || status=$?
  case $status in
    0) ;;
    1) failed+=("$1") ;;
    3) if [[ -n ${REQUIRE_GPU:-} ]]; then failed+=("$1"); else echo "measure: $1 is left out"; fi ;;
    *) exit "$status" ;;
  esac
}

run_step doctor
if wanted check; then run_step check --variant '*' "${plugins[@]}"; fi
if wanted sweep; then
  run_step sweep "$sweep" -o "$RUN" "$@"
  if ! is_complete "$RUN"; then
    echo "measure: $RUN is unfinished; the same command resumes it"
    steps=
  fi
fi
if wanted sanitize; then
  # Beside the awkward inputs under all four tools, memcheck gets one of full size from each image
  # and scan problem.
  twin=$([[ -d $VOXPIX_DATA/clouds/koide_pair && -d $VOXPIX_DATA/photos ]] || echo -generated)
  run_step sanitize "$sweeps/headline.json" --case "ndt-pair$twin,canny-4k$twin,lcm-frame" \
    "${plugins[@]}" -o "$RUN"
fi
if wanted soak; then run_step soak -o "$RUN"; fi
if wanted report; then
  "$root/ci/python.sh" -m plots report "$RUN" --beside-reference ${HISTORY:+--history "$HISTORY"}
  "$root/ci/python.sh" -m plots paper "$RUN" --optional ${ITEM:+--item "$ITEM"}
fi
if [[ -f $RUN/run.json ]] && is_complete "$RUN"; then rm -f "$RUN/$unfinished"; fi

if ((${#failed[@]} > 0)); then
  echo "measure: these found faults: ${failed[*]}" >&2
  exit 1
fi
