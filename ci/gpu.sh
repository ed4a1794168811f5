#!/usr/bin/env bash
# The GPU runner's job: ci/measure.sh, with the same flags and variables, except that a missing GPU
# or sanitizer fails it. Unless VOXPIX names a program built elsewhere, it first builds and tests.
# The `ci` profile then meets the gate, against the last good run of main: docs/regressions.md.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

# Two sweeps on one machine would time each other.
lock=${TMPDIR:-/tmp}/voxpix-gpu.lock
[[ -e $lock ]] || : >"$lock"
exec 9<"$lock"
flock 9

if [[ -z ${VOXPIX:-} ]]; then
  make -C "$root"
  VOXPIX=$root/build/bin/voxpix
  "$VOXPIX" doctor --require-gpu >/dev/null
  make -C "$root" test
else
  "$VOXPIX" doctor --require-gpu >/dev/null
fi
export VOXPIX REQUIRE_GPU=1
[[ -n ${SWEEP:-} ]] || export PROFILE=${PROFILE:-ci}
[[ ${PROFILE:-} == ci ]] || exec "$root/ci/measure.sh" "$@"

export RUN=${RUN:-${RESULTS:-$root/results}/ci-$(date +%Y%m%d-%H%M%S)}
state=${STATE:-${XDG_STATE_HOME:-$HOME/.local/state}/voxpix}
good=$state/good
sweep=${SWEEP:-$root/harness/sweeps/ci.json}
branch=${BRANCH:-$(git -C "$root" branch --show-current 2>/dev/null || true)}

# A fault that the sweep finds goes into the summary too, so the gate runs all the same.
# The report waits for the gate, which adds this run to the history.
steps=${STEPS:-check sweep sanitize soak report}
measured=0
STEPS=" ${steps//report/}" "$root/ci/measure.sh" "$@" || measured=$?
((measured <= 1)) || exit "$measured"
grep -q '"complete":true' "$RUN/run.json" || exit 3

options=(--allow "${ALLOW:-}" --tolerance "${TOLERANCE:-5}" -o "$RUN/compare")
[[ $branch != main ]] || options+=(--history "$state/history")
if [[ ! -d $good ]]; then
  echo "gpu: there is no good run of main yet, so this run is compared with itself"
  sides=("$RUN" "$RUN")
elif "$good/voxpix" doctor --require-gpu >/dev/null 2>&1; then
  sides=("$good/voxpix" "$(command -v "$VOXPIX")")
  options+=(--sweep "$sweep" --flags="${*@Q}")
  [[ -n ${SWEEP:-} ]] || options+=(--base-sweep "$good/sweep.json") # so that a dropped case shows
else
  echo "gpu: the last good program no longer runs here, so its stored run is the base"
  sides=("$good/run" "$RUN")
fi
if [[ -s $good/commit ]]; then # each commit since then may have lines such as `Allow: lcm-*/cuda`
  trailers='%(trailers:key=Allow,valueonly,unfold)'
  names=$(git -C "$root" log --format="$trailers" "$(<"$good/commit")..HEAD" 2>/dev/null) || true
  options+=(--allow "$names")
fi
gate=0
"$root/ci/compare.sh" "${sides[@]}" "${options[@]}" || gate=$?
if [[ $steps == *report* ]]; then
  [[ ! -d $state/history ]] || export HISTORY=$state/history
  STEPS=report "$root/ci/measure.sh" "$@"
fi

if [[ $branch == main ]] && ((measured == 0 && gate == 0)); then
  rm -rf "$good.new"
  mkdir -p "$good.new/run"
  cp -r "$RUN"/*.json "$RUN/records" "$good.new/run"
  cp "$(command -v "$VOXPIX")" "$good.new/voxpix"
  cp "$sweep" "$good.new/sweep.json"
  git -C "$root" rev-parse HEAD >"$good.new/commit" 2>/dev/null || true
  rm -rf "$good"
  mv "$good.new" "$good"
fi
exit $((measured > 0 ? measured : gate))
