import json
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

RELEASED = Path(__file__).resolve().parents[1] / "released"
STEP = np.array([0.3, 0.1, 0])


def save(path, points, times=None):
    rows = points if times is None else np.column_stack([points, times])
    names = ["x", "y", "z", "time"][: rows.shape[1]]
    header = f"FIELDS {' '.join(names)}\nSIZE{' 8' * len(names)}\nTYPE{' F' * len(names)}\n"
    header += f"WIDTH {len(points)}\nHEIGHT 1\nPOINTS {len(points)}\nDATA binary\n"
    Path(path).write_bytes(header.encode() + rows.astype("<f8").tobytes())


@pytest.fixture
def scans(yard):
    """Five scans, whose names sort wrongly as text, beside a file of notes."""
    Path("scans").mkdir()
    for index in range(5):
        save(f"scans/scan_{8 + index}.pcd", yard - index * STEP)
    Path("scans/times.txt").write_text("0.0\n0.1\n")
    return "scans"


def positions(entries):
    return np.array([entry["pose"] for entry in entries])[:, :3, 3]


def test_odometry_in_natural_order_with_every_output(answer, scans):
    entries = answer(
        "track", scans, "-o", "path.txt", "--picture", "path.png", "--save-map", "yard.ndt"
    )
    assert [entry["file"] for entry in entries] == [f"scans/scan_{n}.pcd" for n in range(8, 13)]
    assert {entry["status"] for entry in entries} == {"converged"}
    assert np.allclose(positions(entries), np.outer(range(5), STEP), atol=0.02)
    assert np.shape(entries[1]["covariance"]) == (6, 6)
    rows = np.loadtxt("path.txt").reshape(5, 3, 4)
    assert np.allclose(rows, np.array([entry["pose"] for entry in entries])[:, :3])
    red, green, _ = np.asarray(Image.open("path.png")).astype(int).transpose(2, 0, 1)
    assert (red - green > 100).any() and ((red == green) & (red < 230)).mean() > 0.2

    saved = Path("yard.ndt").read_bytes()
    again = answer("track", "scans/scan_11.pcd", "--map", "yard.ndt")
    assert np.allclose(positions(again), 3 * STEP, atol=0.02)
    assert Path("yard.ndt").read_bytes() == saved


def test_tum_takes_its_times_from_the_names(voxpix, yard):
    names = ["1700000000.25", "1700000000.5", "1700000001000000000"]
    for index, name in enumerate(names):
        save(f"{name}.pcd", yard - index * STEP)
    lines = np.loadtxt(voxpix("track", ".", "--format", "tum").stdout.splitlines())
    assert list(lines[:, 0] - 1700000000) == [0.25, 0.5, 1]
    assert np.allclose(lines[:, 1:], [[*index * STEP, 0, 0, 0, 1] for index in range(3)], atol=0.02)


def test_a_date_is_no_unix_time(voxpix, yard):
    for index in range(2):
        save(f"2024031512000{index}.pcd", yard)
    lines = np.loadtxt(voxpix("track", ".", "--format", "tum").stdout.splitlines())
    assert list(lines[:, 0]) == [0, 1]


def test_the_largest_map_is_saved_when_the_track_is_lost(voxpix, scans, yard):
    assert voxpix("track", scans, "--save-map", "whole.ndt").returncode == 0
    save("elsewhere.pcd", yard + [0, 0, 50])
    finished = voxpix("track", scans, *["elsewhere.pcd"] * 12, "--save-map", "lost.ndt")
    assert "elsewhere.pcd: the track was lost" in finished.stderr
    assert "scan_8.pcd to elsewhere.pcd" in finished.stderr
    assert Path("lost.ndt").read_bytes() == Path("whole.ndt").read_bytes()


def test_scans_of_which_only_the_ground_fits_are_not_placed(voxpix, yard):
    ground = np.column_stack([yard[:4000, :2], np.random.default_rng(1).normal(-1.5, 0.01, 4000)])
    save("map.pcd", ground)
    save("scan.pcd", np.vstack([ground, yard[4000:] + [0, 0, 4]]))
    finished = voxpix("track", "scan.pcd", "--map", "map.pcd")
    assert finished.returncode == 1
    assert "1 degenerate" in finished.stderr and "not placed" in finished.stderr


def test_a_search_in_a_cloud_in_utm(answer, scans, yard):
    utm = np.array([600_000, 5_400_000, 300])
    save("map.pcd", yard + utm)
    np.savetxt("guess.txt", np.column_stack([np.diag([-1, -1, 1]), utm + [1, 1, 0]]))
    entries = answer("track", scans, "--map", "map.pcd", "--guess", "guess.txt", "--search", 2)
    assert np.allclose(positions(entries) - utm, np.outer(range(5), STEP), atol=0.02)


def test_the_points_times_undo_the_motion_within_a_sweep(answer, voxpix, yard):
    save("map.pcd", yard)
    Path("scans").mkdir()
    phases = np.arctan2(yard[:, 1], yard[:, 0]) / (2 * np.pi) + 0.5  # as a lidar spins
    for index in range(6):
        save(
            f"scans/{index}.pcd", yard - STEP * (index + phases[:, None] - 0.5), 1.7e9 + phases / 10
        )
    entries = answer("track", "scans", "--map", "map.pcd")
    assert entries[-1]["status"] == "converged"
    assert np.linalg.norm(positions(entries)[-1] - 5 * STEP) < 0.01
    skewed = json.loads(
        voxpix("track", "scans", "--map", "map.pcd", "--no-deskew", "--json").stdout
    )
    assert np.linalg.norm(positions(skewed)[-1] - 5 * STEP) > 0.02


def test_a_broken_file_keeps_its_line(voxpix, scans):
    Path("scans/scan_10.pcd").write_text("not a cloud")
    finished = voxpix("track", scans, "--json")
    entries = json.loads(finished.stdout)
    assert finished.returncode == 2 and "scan_10.pcd" in finished.stderr
    assert entries[2]["status"] == "empty_source"
    assert np.allclose(positions(entries), np.outer(range(5), STEP), atol=0.03)


def test_refusals_come_before_the_work(complaint, scans):
    Path("bad.ndt").write_bytes(b"VOXPIXM\n" + bytes(50))
    assert "bad.ndt: it is damaged" in complaint("track", scans, "--map", "bad.ndt")
    assert ".ndt" in complaint("track", scans, "--save-map", "map.pcd")
    assert "scan_8.pcd" in complaint("track", scans, "-o", "scans/scan_8.pcd")
    assert "two outputs" in complaint("track", scans, "-o", "a.ndt", "--save-map", "./a.ndt")
    assert "missing" in complaint("track", "missing")


def test_a_refusal_during_the_work_does_not_blame_the_output(complaint, scans):
    flags = "--map", "scans/scan_8.pcd", "--search", "1e6", "-o", "path.txt"
    assert "path.txt" not in complaint("track", scans, *flags)
    assert not Path("path.txt").exists()


def test_ndt_names_the_units_and_the_flag(voxpix, yard):
    save("mm.pcd", 1000 * yard)
    finished = voxpix("ndt", "mm.pcd", "mm.pcd")
    assert (
        finished.returncode == 1
        and "--voxel" in finished.stderr
        and "millimetres" in finished.stderr
    )


@pytest.mark.parametrize("file", sorted(RELEASED.glob("maps/*.ndt")), ids=lambda file: file.name)
def test_a_released_map_opens_whole(answer, yard, file):
    save("scan.pcd", yard[::2] / 2 - STEP)
    (entry,) = answer("track", "scan.pcd", "--map", file, "--save-map", "copy.ndt")
    assert entry["status"] == "converged" and np.allclose(positions([entry]), STEP, atol=0.03)
    assert Path("copy.ndt").read_bytes() == file.read_bytes()


def test_the_real_corridor_is_followed_to_its_end(answer, real_data):
    entries = answer("track", real_data("sequences/corridor"))
    assert np.linalg.norm(positions(entries)[-1]) == pytest.approx(27.10 - 19.84, abs=0.3)


def test_a_sweep_tracks_a_folder_with_a_plugin_and_without_truth(voxpix, scans, monkeypatch):
    monkeypatch.setenv("PYTHON", sys.executable)
    np.savetxt("truth.txt", [[index, *index * STEP, 0, 0, 0, 1] for index in range(5)])
    Path("still.py").write_text("import numpy as np\ndef track(scan):\n    return np.eye(4)\n")
    Path("centroid.py").write_text(
        "import numpy as np\nseen = []\ndef track(scan):\n    seen.append(scan.mean(0))\n"
        "    pose = np.eye(4)\n    pose[:3, 3] = seen[0] - seen[-1]\n    return pose\n"
    )
    inputs = [{"scans": scans, "truth": "truth.txt"}, {"scans": scans}]
    case = {"name": "mine", "problem": "track", "inputs": inputs, "variants": "cpu", "threads": 1}
    sweep = {"plugins": ["still.py", "centroid.py"], "cases": [case | {"scopes": "end_to_end"}]}
    Path("sweep.json").write_text(json.dumps(sweep))
    assert voxpix("sweep", "sweep.json", "-o", "run", "--budget", 0.02).returncode == 1
    records = [json.loads(file.read_text()) for file in Path("run/records").iterdir()]
    assert len(records) == 2
    for record in records:
        points = {point["variant"]: point for point in record["points"]}
        statuses = {name: point["status"] for name, point in points.items()}
        assert statuses == {"cpu": "verified", "centroid": "verified", "still": "wrong"}
        assert points["cpu"]["accuracy"]["error_m"] < 0.02
        assert points["cpu"]["judged"] == len(points["cpu"]["repeats"][0]["samples_ms"]) >= 4
