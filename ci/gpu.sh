#!/usr/bin/env bash
# The GPU runner's job: ci/measure.sh, with the same flags and variables, except that a missing GPU
# or sanitizer fails it. Unless VOXPIX names a program built elsewhere, it first builds and tests.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

# Two sweeps on one machine would time each other.
lock=${TMPDIR:-/tmp}/voxpix-gpu.lock
[[ -e $lock ]] || : >"$lock"
exec 9<"$lock"
flock 9

if [[ -z ${VOXPIX:-} ]]; then
  make -C "$root"
  "$root/build/bin/voxpix" doctor --require-gpu >/dev/null
  make -C "$root" test
else
  "$VOXPIX" doctor --require-gpu >/dev/null
fi
REQUIRE_GPU=1 exec "$root/ci/measure.sh" "$@"
