#!/usr/bin/env bash
# Builds one self-contained wheel into FOLDER:  ci/wheel.sh FOLDER [--like BUILD]
# It has machine code for every card or, with --like, the compiler and cards of that build folder.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
folder=${1:?name a folder for the wheel}

tools=$root/ci/.venv
if ! cmp -s "$root/ci/wheel-requirements.txt" "$tools/installed.txt"; then
  "${PYTHON:-/usr/bin/python3}" -m venv "$tools"
  "$tools/bin/pip" install --quiet -r "$root/ci/wheel-requirements.txt"
  cp "$root/ci/wheel-requirements.txt" "$tools/installed.txt"
fi

settings=CMAKE_CUDA_ARCHITECTURES=all
if [[ ${2:-} == --like ]]; then
  names='CMAKE_CXX_COMPILER|CMAKE_CUDA_ARCHITECTURES|VOXPIX_CUDA|VOXPIX_WERROR'
  settings=$(sed -nE "s/^($names):\w+=/\1=/p" "$3/CMakeCache.txt")
fi
flags=()
for setting in $settings; do flags+=("--config-settings=cmake.define.$setting"); done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-$(nproc)} \
  "$tools/bin/pip" wheel --no-deps --wheel-dir "$scratch" "${flags[@]}" "$root"
rm -f "$folder"/voxpix-*.whl
# It copies Highway and OpenMP's runtime in, and names the oldest C library that will do.
PATH=$tools/bin:$PATH auditwheel repair --wheel-dir "$folder" "$scratch"/voxpix-*.whl
