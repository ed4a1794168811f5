#!/usr/bin/env bash
# Installs WHEEL in a new environment, and runs tests/python and the examples on it, all outside the
# checkout:  ci/test_wheel.sh WHEEL [PYTEST_FLAG...]
# The environment also sees the packages of $PYTHON, such as OpenCV, PyTorch, CuPy and JAX.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
VOXPIX_WHEEL=$(realpath "${1:?name a wheel}")
VOXPIX=$(realpath "${VOXPIX:-$root/build/bin/voxpix}")
export VOXPIX_WHEEL VOXPIX

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$root/tests/python" tests
cp -r "$root/examples" "$root/docs/python.md" "$root/README.md" .
"${PYTHON:-/usr/bin/python3}" -m venv --system-site-packages environment
environment/bin/pip install --quiet "$VOXPIX_WHEEL" -r tests/requirements.txt
OMP_WAIT_POLICY=passive environment/bin/python -m pytest -q -rs tests "${@:2}"
