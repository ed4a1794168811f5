"""Which columns of a text cloud, or floats of a .bin, are x, y and z."""

import numpy as np
import pytest

POINTS = np.random.default_rng(3).uniform(-20, 20, (40, 3)).round(3)


def table(header, row):
    rows = (row.format(n=n, t=1.7e9 + n / 7, x=x, y=y, z=z) for n, (x, y, z) in enumerate(POINTS))
    return header + "\n".join(rows) + "\n"


def assert_is_the_cloud(found):
    assert found["points"] == len(POINTS)
    np.testing.assert_allclose([found["min"], found["max"]], [POINTS.min(0), POINTS.max(0)], 1e-6)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("intensity.txt", "", "{x} {y} {z} {n}"),
        ("comment.csv", "# id,x,y,z\n", "{n},{x},{y},{z}"),
        ("pandas.txt", " x y z\n", "{n} {x} {y} {z}"),
        ("pandas-unnamed.txt", " 0 1 2\n", "{n} {x} {y} {z}"),
        ("r.txt", '"x" "y" "z"\n', '"{n}" {x} {y} {z}'),
        (
            "veloview.csv",
            '"intensity","Points_m_XYZ:0","Points_m_XYZ:1","Points_m_XYZ:2"\n',
            "7,{x},{y},{z}",
        ),
        ("leica.pts", "40\n", "{x} {y} {z} -900 10 20 30"),
        ("cloud.asc", "", "{x} {y} {z}"),
        ("preamble.txt", "# a note\n" * 1500, "{x} {y} {z}"),
    ],
    ids=lambda value: value if value[-4:-3] == "." else "",
)
def test_certain_columns_are_read(name, header, row, saved, info):
    assert_is_the_cloud(info(saved(name, table(header, row))))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{n},{x},{y},{z}"),
        ("", "{t} {x} {y} {z}"),
        ("# point id x y z\n", "{n} {x} {y} {z}"),
        ("# t,x1,y1,z1,x2,y2,z2\n", "0.5,{x},{y},{z},1.5,2.5,3.5"),
    ],
)
def test_doubtful_columns_are_refused_until_they_are_named(header, row, saved, info, refusal):
    file = saved("a.txt", table(header, row))
    assert "--columns" in refusal(file)
    assert_is_the_cloud(info(file, "--columns", "2,3,4"))


def test_a_count_that_promises_more_is_refused(saved, refusal):
    assert "cut short" in refusal(saved("a.pts", table("41\n", "{x} {y} {z}")))


def test_thousands_between_tabs_are_no_decimals(saved, refusal):
    assert "thousands" in refusal(saved("a.txt", "998\t5\t7\n1,020\t6\t8\n"))


def test_eight_floats_a_point_are_not_two_points(saved, info, refusal):
    random = np.random.default_rng(1)
    normals = random.normal(size=(500, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    columns = [random.uniform(-40, 40, (500, 3)), random.random(500), normals, random.random(500)]
    file = saved("a.bin", np.column_stack(columns).astype("<f4").tobytes())
    assert "--bin-floats" in refusal(file)
    assert info(file, "--bin-floats", 8)["points"] == 500


@pytest.mark.parametrize(
    ("name", "start", "cure"),
    [
        ("a.las", b"LASF", "laspy"),
        ("a.laz", b"LASF", "laspy"),
        ("a.bag", b"#ROSBAG V2.0\n", "rosbags"),
    ],
)
def test_formats_that_go_through_python_say_so(name, start, cure, saved, refusal):
    assert cure in refusal(saved(name, start + bytes(400)))
