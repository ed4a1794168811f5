#!/usr/bin/env bash
# One CI job on a machine without a GPU:  ci/hosted.sh lint|test|asan|package|wheel|aarch64
set -euo pipefail
cd "$(dirname "$0")/.."
export CI=true CMAKE_FLAGS=-DVOXPIX_WERROR=ON

case ${1:-} in
  lint) make lint ;;
  test) ci/setup.sh slurm latex && make datasets test ;;
  asan) make test PRESET=asan ;;
  package) nvcc --version && make package ;;
  wheel) nvcc --version && make wheel && make test-wheel WHEEL="$(echo dist/*.whl)" ;;
  aarch64) make test-aarch64 ;;
  *) echo "hosted: choose lint, test, asan, package, wheel or aarch64" >&2 && exit 2 ;;
esac
