#!/usr/bin/env bash
# Format, lint and type checks on the named files, or on all. Needs a configured build folder.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD:-build}

if (($# > 0)); then
  files=$(printf '%s\n' "$@")
else
  files=$(git ls-files --cached --others --exclude-standard -- . :!tests/released)
fi
matching() { grep -E "$1" <<<"$files" || true; }

# The tools are pinned, so that every distribution gives the same verdict.
if ! cmp -s ci/lint-requirements.txt .venv/installed.txt; then
  "${PYTHON:-/usr/bin/python3}" -m venv .venv
  .venv/bin/pip install --quiet -r ci/lint-requirements.txt
  cp ci/lint-requirements.txt .venv/installed.txt
fi
PATH=$PWD/.venv/bin:$PATH

matching '\.(cpp|h|hpp|cu|cuh)$' | xargs -r clang-format --dry-run --Werror
matching '\.sh$|^\.ci/run$' | xargs -r shellcheck
matching '\.pyi?$' | xargs -r ruff check --quiet
matching '\.pyi?$' | xargs -r ruff format --quiet --diff
matching '\.pyi?$' | sed '/^tests\//d' | xargs -r mypy

# The pinned CMake is the oldest that the library supports.
if [[ -n $(matching 'CMakeLists|CMakePresets|\.cmake$') ]]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cmake --preset default -B "$scratch" -DVOXPIX_HARNESS=OFF -Werror=dev >/dev/null
fi

# clang-tidy cannot parse every CUDA, so .cu files rely on the warnings of nvcc and of GCC, which
# compiles them for the emulator.
# A batch is a folder's files. One that Highway compiles for each instruction set goes alone.
declare -A batches
for file in $(matching '\.cpp$'); do
  grep -qF "/$file\"" "$build/compile_commands.json" || continue
  batch=$(grep -l foreach_target "$file" || dirname "$file")
  batches[$batch]+=" $file"
done
for batch in "${batches[@]}"; do echo "$batch"; done | sort -r |
  xargs -r -L 1 -P "$(nproc)" ci/tidy.sh "$build"
echo "lint: clean"
