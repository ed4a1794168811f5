#!/usr/bin/env bash
# Installs the pinned peers into harness/peers/.venv, and those for the GPU only where there is one.
# A peer that cannot be had does not stop the others; a sweep then skips it, with the reason.
set -euo pipefail
cd "$(dirname "$0")/../harness/peers"

"${PYTHON:-/usr/bin/python3}" -m venv .venv
lists=(requirements.txt)
if nvidia-smi -L >/dev/null 2>&1; then lists+=(requirements-gpu.txt); fi
status=0
while read -r package; do
  echo "peers: installing $package"
  .venv/bin/pip install --quiet "$package" || { echo "peers: $package cannot be had" >&2; status=1; }
done < <(cat "${lists[@]}")
exit $status
