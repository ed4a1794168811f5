#!/usr/bin/env bash
# clang-tidy on source files that share their compiler flags:  ci/tidy.sh BUILD FILE...
# Most of its time goes to the libraries' headers, so it first reads the files as one. If that
# fails, on a finding or on two private names that clash, each is checked alone.
set -euo pipefail
# The pinned clang-tidy has no omp.h of its own.
tidy=(clang-tidy -p "$1" --quiet --extra-arg=-fno-caret-diagnostics
  --extra-arg=-Wno-deprecated-declarations "--extra-arg=-idirafter$(c++ -print-file-name=include)")
shift

if (($# > 1)); then
  others=()
  for file in "${@:2}"; do others+=(--extra-arg=-include "--extra-arg=$PWD/$file"); done
  "${tidy[@]}" "${others[@]}" "$1" >/dev/null 2>&1 && exit
  echo "lint: checking one by one: $*"
fi
status=0
for file; do "${tidy[@]}" "$file" || status=1; done
exit $status
