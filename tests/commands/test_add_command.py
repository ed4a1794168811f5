import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

ORGANISED = (
    "VERSION 0.7\nFIELDS ring x y z time\nSIZE 2 4 4 4 8\nTYPE U F F F F\nWIDTH 2\nHEIGHT 2\n"
    "VIEWPOINT 1 2 3 1 0 0 0\nPOINTS 4\nDATA ascii\n"
    "7 1 2 3 0.1\n8 nan nan nan 0.2\n9 -1 0 0.5 0.3\n10 0 0 0 0.4\n"
)


@pytest.mark.parametrize("variant", ["reference", "cpu", "pcl"])
def test_it_keeps_the_other_fields_and_the_shape(variant, answer):
    Path("in.pcd").write_text(ORGANISED)
    assert answer("add", "in.pcd", "-o", "out.pcd", "--variant", variant)["points"] == 3
    header, _, data = Path("out.pcd").read_bytes().partition(b"DATA binary\n")
    assert b"WIDTH 2\nHEIGHT 2\nVIEWPOINT 1 2 3 1 0 0 0" in header
    points = np.frombuffer(data, [("ring", "u2"), ("xyz", "f4", 3), ("time", "f8")])
    assert points["ring"].tolist() == [7, 8, 9, 10]
    assert points["time"].tolist() == [0.1, 0.2, 0.3, 0.4]
    np.testing.assert_array_equal(points["xyz"], [[3, 5, 7], [np.nan] * 3, [1, 3, 4.5], [2, 3, 4]])


def test_a_long_offset_is_not_rounded_to_a_float(answer):
    np.array([5400000.5, 2, 3, 0], "f4").tofile("in.bin")
    answer("add", "in.bin", "-o", "out.bin", "--offset=-5400000.2,0,0")
    np.testing.assert_allclose(np.fromfile("out.bin", "f4"), [0.3, 2, 3, 0], atol=1e-6)


def test_text_keeps_its_layout_and_its_precision(answer):
    Path("in.csv").write_text('name;X;Y;Z\n"a;b";600000,125;5400000,5;1\n')
    answer("add", "in.csv", "-o", "out.csv", "--offset", "-0.25,1,0")
    assert Path("out.csv").read_text() == 'name;X;Y;Z\n"a;b";599999,875;5400001,5;1\n'


def test_a_decimal_comma_in_another_column_is_followed(answer):
    Path("in.csv").write_text("x;y;z;i\n1;2;3;0,5\n")
    answer("add", "in.csv", "-o", "out.csv", "--offset", "0.5,0,0")
    assert Path("out.csv").read_text() == "x;y;z;i\n1,5;2;3;0,5\n"


@pytest.mark.parametrize(
    ("row", "moved"),
    [
        ('1,2,3,"1,200"', '1.125,2.125,3.125,"1,200"'),
        ('"1,5","2,5","3,5"', '"1,6250","2,6250","3,6250"'),
    ],
)
def test_written_commas_cannot_be_taken_for_thousands(row, moved, answer):
    Path("in.csv").write_text(row)
    answer("add", "in.csv", "-o", "out.csv", "--offset", "0.125,0.125,0.125")
    assert Path("out.csv").read_text() == moved and answer("info", "out.csv")["points"] == 1


def test_a_timestamp_is_not_rounded_into_another_format(complaint):
    Path("in.csv").write_text("x,y,z,t\n1,2,3,1700000000123456789\n")
    assert "cannot hold '1700000000123456789'" in complaint("add", "in.csv", "-o", "out.pcd")


def test_it_says_what_another_format_leaves_out(voxpix):
    Path("in.pcd").write_text(ORGANISED)
    told = voxpix("add", "in.pcd", "-o", "out.csv").stderr
    assert "viewpoint" in told and "rows and columns" in told
    assert voxpix("add", "in.pcd", "-o", "out.pcd").stderr == ""


def test_an_interrupted_write_leaves_no_file(program):
    np.random.default_rng(1).random((2_000_000, 4), "f4").tofile("in.bin")
    with subprocess.Popen([program, "add", "in.bin", "-o", "out.csv"]) as running:
        while running.poll() is None and not list(Path().glob(".voxpix-*")):
            time.sleep(0.005)
        running.terminate()
    assert running.returncode == -signal.SIGTERM
    assert [file.name for file in Path().iterdir()] == ["in.bin"]


def test_an_input_is_replaced_only_when_asked(answer, complaint):
    Path("in.xyz").write_text("1 2 3\n")
    Path("link.xyz").symlink_to("in.xyz")
    assert "--overwrite-input" in complaint("add", "in.xyz", "-o", "link.xyz")
    assert Path("in.xyz").read_text() == "1 2 3\n"
    answer("add", "in.xyz", "-o", "in.xyz", "--overwrite-input")
    assert Path("in.xyz").read_text() == "3 5 7\n"


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--offset", "1,2"], "--offset"),
        (["--offset", "1,2,nan"], "--offset"),
        (["--variant", "gpu"], "gpu"),
        (["--block", "100"], "block"),
    ],
)
def test_a_bad_flag_is_named_and_nothing_is_written(flags, named, complaint):
    Path("in.xyz").write_text("1 2 3\n")
    assert named in complaint("add", "in.xyz", "-o", "out.xyz", *flags)
    assert not Path("out.xyz").exists()


def test_a_variant_that_is_unavailable_exits_3(complaint, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    Path("in.xyz").write_text("1 2 3\n")
    assert "cuda is unavailable" in complaint(
        "add", "in.xyz", "-o", "out.xyz", "--variant", "cuda", status=3
    )
