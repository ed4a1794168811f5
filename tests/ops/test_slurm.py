import csv
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from plots.records import load_run

HERE = Path(__file__).resolve().parent
SUBMIT = HERE.parents[1] / "ci/slurm/submit.sh"
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"


@pytest.fixture
def submit(program, tmp_path_factory):
    """Runs submit.sh beside a Slurm of its own, and waits for the jobs."""
    for tool in ("slurmctld", "slurmd", "sbatch", "munged", "ip"):
        if not shutil.which(tool, path=PATH):
            pytest.skip(f"{tool} is not installed; `ci/setup.sh slurm` installs it")
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("Slurm's namespaces need root")

    def run(*arguments):
        command = [HERE / "one_node_slurm.sh", tmp_path_factory.mktemp("slurm"), SUBMIT, *arguments]
        # Neither the settings of the user's own cluster nor a GPU, whose checks take minutes.
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM", "SBATCH"))}
        environment |= {"PATH": PATH, "VOXPIX": program, "CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run(
            [*command, "--wait"], capture_output=True, text=True, env=environment, timeout=240
        )

    return run


def test_an_array_measures_every_input_once_and_is_merged(submit, small_sweep, awkward_folder):
    finished = submit(small_sweep, awkward_folder, "2")
    logs = {log.name: log.read_text() for log in awkward_folder.glob("logs/*")}
    assert finished.returncode == 0, (finished.stderr, logs)
    assert sorted(logs) == ["merge.log", "shard-0.log", "shard-1.log"]

    def sizes(folder):
        return [record.axes["points"] for record in load_run(awkward_folder / folder).records]

    assert (sizes("shards/0"), sizes("shards/1")) == ([100, 300], [200])
    assert sizes("merged") == [100, 200, 300]
    with (awkward_folder / "merged/summary.csv").open() as summary:
        assert [row["verified"] for row in csv.DictReader(summary)] == ["true"] * 6
    assert (awkward_folder / "merged/report/report.md").exists()


@pytest.mark.parametrize(
    ("shards", "message"), [("0", "SHARDS is 0"), ("1002", "MaxArraySize, 1001"), ("2", "nonsense")]
)
def test_bad_arguments_are_refused_before_any_job(submit, small_sweep, tmp_path, shards, message):
    small_sweep.write_text('{"nonsense": 1}')
    finished = submit(small_sweep, tmp_path / "run", shards)
    assert finished.returncode == 2 and message in finished.stderr
    assert not (tmp_path / "run").exists()
