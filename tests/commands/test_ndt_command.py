from pathlib import Path

import numpy as np
import pytest


def pose_of(x, y, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])


def moved(points, pose):
    return points @ pose[:3, :3].T + pose[:3, 3]


@pytest.fixture
def pair(yard):
    """Saves the yard as a target at `place`, and a source that `pose` lays on it."""

    def save(pose, place=(0, 0, 0)):
        np.savetxt("target.xyz", yard[::2] + place)
        np.savetxt("source.xyz", moved(yard[1::2] + place, np.linalg.inv(pose)))
        return "target.xyz", "source.xyz"

    return save


@pytest.mark.parametrize("variant", ["reference", "cpu", "pcl"])
def test_it_finds_the_pose_and_writes_the_aligned_source(variant, pair, yard, answer):
    truth = pose_of(0.2, -0.1, 1)
    found = answer("ndt", *pair(truth), "--variant", variant, "-o", "aligned.xyz")
    assert found["status"] == "converged" and found["iterations"] > 0
    np.testing.assert_allclose(found["pose"], truth, atol=0.01)
    np.testing.assert_allclose(np.loadtxt("aligned.xyz"), yard[1::2], atol=0.02)


@pytest.mark.parametrize("source_is_far", [False, True])
def test_poses_are_in_the_files_frames_at_utm_coordinates(source_is_far, pair, yard, answer):
    place = np.array([600000.4, 5400000.3, 250])
    there = np.eye(4)
    there[:3, 3] = place
    guess = np.eye(4) if source_is_far else there
    truth = there @ pose_of(0.5, 0.3, 4) @ (np.linalg.inv(there) if source_is_far else np.eye(4))
    np.savetxt("guess.txt", guess)
    found = answer("ndt", *pair(truth, place), "--guess", "guess.txt", "--downsample", 0.1)
    aligned = moved(np.loadtxt("source.xyz"), np.array(found["pose"]))
    np.testing.assert_allclose(aligned, yard[1::2] + place, atol=0.02, rtol=0)
    assert np.linalg.norm(found["turns_about"] - place * source_is_far) < 1024


def test_a_search_finds_what_one_solve_cannot(pair, answer):
    truth = pose_of(3, -2, 150)
    assert answer("ndt", *pair(truth), status=1)["status"] != "converged"
    found = answer("ndt", *pair(truth), "--search", 4)
    np.testing.assert_allclose(found["pose"], truth, atol=0.01)


@pytest.mark.parametrize("variant", ["cpu", "pcl"])
def test_no_overlap_exits_1_and_writes_nothing(variant, pair, answer):
    flags = "-o", "aligned.xyz", "--variant", variant
    assert answer("ndt", *pair(pose_of(500, 0, 0)), *flags, status=1)["status"] == "no_overlap"
    assert not Path("aligned.xyz").exists()


@pytest.mark.parametrize("flags", [[], ["--downsample", 0]])
def test_no_returns_and_nans_are_counted(flags, pair, answer):
    files = pair(np.eye(4))
    Path("source.xyz").write_text(Path("source.xyz").read_text() + "0 0 0\n0 0 0\nnan 1 1\n")
    found = answer("ndt", *files, *flags)
    assert (found["source_dropped"], found["target_dropped"]) == (3, 0)


def test_the_printed_pose_serves_as_a_guess(pair, voxpix, answer):
    files = pair(pose_of(1, 1, 10))
    Path("pose.txt").write_text(voxpix("ndt", *files).stdout.partition("\n")[2])
    assert answer("ndt", "--voxel", 1, *files, "--guess", "pose.txt")["iterations"] == 0


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--voxel", "0"], "--voxel"),
        (["--voxel", "1,2"], "coarse to fine"),
        (["--voxle", "1"], "--voxle"),
        (["--downsample", "-1"], "--downsample"),
        (["--neighbours", "all"], "own, faces, radius"),
        (["--search", "1e5"], "smaller radius"),
        (["--guess", "absent.txt"], "absent.txt"),
        (["-o", "source.xyz"], "--overwrite-input"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(flags, named, pair, complaint):
    assert named in complaint("ndt", *pair(np.eye(4)), *flags)


def test_the_defaults_register_the_raw_koide_pair(real_data, answer):
    folder = real_data("clouds/koide_pair")
    found = np.array(answer("ndt", folder / "251370668.pcd", folder / "251371071.pcd")["pose"])
    truth = np.loadtxt(folder / "relative.txt")
    assert np.linalg.norm(found[:3, 3] - truth[:3, 3]) < 0.05
    assert np.linalg.norm(found[:3, :3] - truth[:3, :3]) < np.sqrt(2) * np.radians(0.5)


def test_the_defaults_are_not_drawn_to_the_sensor_of_the_raw_room_pair(real_data, answer):
    folder = real_data("clouds/room")
    np.savetxt("guess.txt", pose_of(1.79387, 0.720047, 39.712))
    files = folder / "room_scan1.pcd", folder / "room_scan2.pcd"
    found = np.array(answer("ndt", *files, "--guess", "guess.txt")["pose"])
    np.testing.assert_allclose(found[:3, 3], [1.978, 0.061, 0.025], atol=0.02)


def test_normals_turn_and_no_returns_stay(pair, answer):
    truth = pose_of(0.2, -0.1, 5)
    points = np.vstack([np.loadtxt(pair(truth)[1]), np.zeros((9, 3))])
    rows = np.hstack([points, np.tile([1.0, 0, 0], (len(points), 1))])
    np.savetxt("source.csv", rows, delimiter=",", header="x,y,z,nx,ny,nz", comments="")
    answer("ndt", "target.xyz", "source.csv", "-o", "aligned.csv")
    aligned = np.loadtxt("aligned.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(aligned[:-9, 3:] - truth[:3, 0], 0, atol=0.005)
    assert not aligned[-9:, :3].any()


def test_a_float_scan_keeps_its_precision_at_utm_coordinates(pair, yard, answer):
    place = np.array([600000.4, 5400000.3, 250])
    target, _ = pair(np.eye(4), place)
    np.column_stack([yard[1::2], 0 * yard[1::2, 0]]).astype("<f4").tofile("scan.bin")
    Path("guess.txt").write_text("600000.4 5400000.3 250 0 0 0 1")
    answer("add", "scan.bin", "-o", "scan.pcd", "--offset", "0,0,0")
    answer("ndt", target, "scan.pcd", "--guess", "guess.txt", "-o", "aligned.pcd")
    answer("add", "scan.pcd", "-o", "added.pcd", "--offset", ",".join(map(str, place)))
    for name in ("aligned.pcd", "added.pcd"):
        answer("add", name, "-o", "back.xyz", "--offset", "0,0,0")
        np.testing.assert_allclose(np.loadtxt("back.xyz")[:, :3] - place, yard[1::2], atol=0.02)


def test_its_own_output_and_a_tum_line_serve_as_guesses(pair, voxpix, answer):
    truth = pose_of(3, -2, 150)
    files, half = pair(truth), np.radians(75)
    Path("tum.txt").write_text(f"1305031102.17 3 -2 0 0 0 {np.sin(half)} {np.cos(half)}\n")
    Path("plain.txt").write_text(voxpix("ndt", *files, "--guess", "tum.txt").stdout)
    Path("own.json").write_text(voxpix("ndt", *files, "--guess", "plain.txt", "--json").stdout)
    np.testing.assert_allclose(
        answer("ndt", *files, "--guess", "own.json")["pose"], truth, atol=0.01
    )


@pytest.mark.parametrize("output", ["aligned.las", "nowhere/aligned.pcd"])
def test_the_output_is_checked_before_the_solve(output, pair, complaint):
    assert output in complaint("ndt", *pair(np.eye(4)), "-o", output)
