#!/usr/bin/env bash
# Shows on this machine that `make compare` passes an unchanged program and catches a planted 10%
# slowdown. It needs a quiet machine.  ci/prove_compare.sh FOLDER [flags of voxpix sweep]
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
folder=${1:?name a new folder for the two comparisons}
shift
flags=${*@Q}
VOXPIX=$(command -v "${VOXPIX:-$root/build/bin/voxpix}") || { echo "compare: VOXPIX is no program" >&2; exit 2; }

slowed=$(mktemp)
trap 'rm "$slowed"' EXIT
printf '#!/usr/bin/env bash\nVOXPIX_CANARY_SLOWDOWN=10 exec %q "$@"\n' "$VOXPIX" >"$slowed"
chmod +x "$slowed"

expect() {
  local name=$1 program=$2 expected=$3 status=0
  "$root/ci/compare.sh" "$VOXPIX" "$program" --sweep "$root/harness/sweeps/canary.json" \
    --flags="$flags" -o "$folder/$name" || status=$?
  echo "compare: the $name program exits $status, and should exit $expected"
  ((status == expected))
}

failed=0
expect unchanged "$VOXPIX" 0 || failed=1
expect slowed "$slowed" 1 || failed=1
exit $failed
