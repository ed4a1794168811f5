"""ci/setup.sh, with stand-ins for dpkg and apt."""

import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).resolve().parents[2] / "ci/setup.sh"


@pytest.fixture
def set_up(tmp_path):
    def run(*groups, absent="none"):
        stand_ins = {
            "dpkg-query": f"echo installed arm64; case $3 in {absent}) exit; esac\n"
            "echo installed all",
            "dpkg": "echo amd64",
            "apt-get": 'echo "apt-get $*"',
            "sudo": 'exec "$@"',
        }
        for name, body in stand_ins.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        environment = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
        return subprocess.run([SETUP, *groups], capture_output=True, text=True, env=environment)

    return run


def test_only_missing_packages_are_named_and_then_installed(set_up):
    named, update, install = set_up("build", "test", absent="cmake|git").stdout.splitlines()
    assert named == "setup: installing with apt: cmake git"
    assert update.startswith("apt-get update")
    assert install.endswith("--no-install-recommends cmake git")


def test_a_machine_that_has_everything_needs_no_apt(set_up):
    finished = set_up("build", "python")
    assert (finished.returncode, finished.stdout) == (0, "")


def test_an_unknown_group_lists_the_choices(set_up):
    finished = set_up("bulid")
    assert finished.returncode == 2 and "build" in finished.stderr
