"""Files as a release wrote or took them. They never change: the code must go on opening them."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from plots.__main__ import main
from plots.records import load_run

V1 = Path(__file__).resolve().parents[1] / "released/v1"


@pytest.fixture
def stored(run):
    shutil.copytree(V1 / "run", run.folder)
    return run


def test_a_version_1_run_is_summarised_as_it_was(voxpix, stored):
    rows = stored.rows
    (stored.folder / "summary.csv").unlink()
    assert voxpix("summarise", stored.folder).returncode == 0
    assert [{column: row[column] for column in rows[0]} for row in stored.rows] == rows


def test_a_version_1_run_reaches_the_report_whole(stored):
    points = [point for record in load_run(stored.folder).records for point in record.points]
    medians = [point.time.value for point in points if point.counts]
    expected = [float(row["median_ms"]) for row in stored.rows if row["verified"] == "true"]
    assert expected and medians == pytest.approx(expected, rel=1e-4)
    assert main(["report", str(stored.folder)]) == 0
    for table in ("sanitizer", "soak"):
        assert "ndt,cuda," in (stored.folder / f"report/tables/{table}.csv").read_text()


def test_a_version_1_sweep_file_names_the_same_inputs_and_points(voxpix):
    done = voxpix("sweep", V1 / "sweep.json", "--dry-run")
    assert done.returncode == 0, done.stderr
    lines = Counter(done.stdout.splitlines())
    for line in ("add (add-78692d391fb2)", "  reference/resident", "  cuda/resident/block:best"):
        assert lines[line] == 1
    assert lines["levels/three/points:1000/voxel_sizes:6,2,1 (levels-8874e9f0d5a8)"] == 1
    assert lines["  cuda/first_call/block:128"] == 4
