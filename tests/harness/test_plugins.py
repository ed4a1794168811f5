import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from plots.gate.pairs import Side
from plots.gate.sitting import Contender

ROOT = Path(__file__).resolve().parents[2]
ADD = {"problem": "add", "variants": "cpu", "threads": 1, "axes": {"points": 1000}}
EDGE = {"problem": "edge", "variants": "cpu", "threads": 1, "axes": {"width": 96, "height": 64}}
SKY = {"width": 200, "height": 150, "targets": 200, "clutter": 0, "dead_pixels": 0}
LCM = {"problem": "lcm", "variants": "cpu", "threads": 1, "axes": SKY}
NDT = {"problem": "ndt", "variants": "cpu", "threads": 1, "axes": {"points": 4000}}
QUICK = {"budget_s": 0.02, "timeout_s": 20}
RIGHT_ADD = "def add(points, offset):\n    points += offset\n"

SOBEL = """
import numpy as np
from scipy import ndimage
EXACT = False
def edge(image, low, high, l2):
    x, y = (ndimage.sobel(image.astype(float), axis, mode="nearest") for axis in (1, 0))
    size = np.hypot(x, y)
    along_x = (size > np.roll(size, 1, 1)) & (size >= np.roll(size, -1, 1))
    along_y = (size > np.roll(size, 1, 0)) & (size >= np.roll(size, -1, 0))
    return np.where(abs(x) > abs(y), along_x, along_y) & (size > low)
"""

TOP_HAT = """
from scipy import ndimage
def lcm(frame):
    hat = ndimage.white_tophat(frame, 9)
    return hat > hat.mean() + 6 * hat.std()
"""

ICP = """
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
def make_ndt(case):
    def align(target, source, guess):
        tree, pose = KDTree(target), guess.copy()
        around = target[tree.query(target, 8)[1]]
        normals = np.linalg.svd(around - around.mean(1, keepdims=True))[2][:, 2]
        for _ in range(8):
            moved = source[::4] @ pose[:3, :3].T + pose[:3, 3]
            at = tree.query(moved)[1]
            rows = np.hstack([np.cross(moved, normals[at]), normals[at]])
            step = np.linalg.lstsq(rows, ((target[at] - moved) * normals[at]).sum(1), None)[0]
            change = np.eye(4)
            change[:3, :3], change[:3, 3] = Rotation.from_rotvec(step[:3]).as_matrix(), step[3:]
            pose = change @ pose
        return pose
    return align
"""


@pytest.fixture(autouse=True)
def this_python(monkeypatch):
    monkeypatch.setenv("PYTHON", sys.executable)


@pytest.fixture
def plugin(tmp_path):
    def write(text, name="mine"):
        path = tmp_path / f"{name}.py"
        path.write_text(text)
        return path

    return write


@pytest.fixture
def measure(voxpix, sweep_file, run, plugin):
    """Sweeps one case with these plug-ins, and returns the exit status and the points."""

    def sweep(case, sampling=QUICK, **texts):
        flags = [word for name, text in texts.items() for word in ("--plugin", plugin(text, name))]
        done = voxpix("sweep", sweep_file(case, sampling=sampling), "-o", run.folder, *flags)
        assert run.records, done.stderr
        return done.returncode, run.points("variant")

    return sweep


def test_a_plugin_joins_a_case_that_does_not_name_it(measure, run):
    status, points = measure(ADD, mine=RIGHT_ADD)
    assert status == 0
    assert [point["status"] for point in points.values()] == ["verified", "verified"]
    mine = points["mine"]
    assert mine["role"] == "plugin"
    assert mine["judged"] >= 3
    assert mine["repeats"][0]["empty_call_ms"] > 0
    assert "numpy" in mine["plugin"]["versions"]
    assert run.read("run.json")["plugins"]["mine"] == mine["plugin"]


@pytest.mark.parametrize(
    "text",
    [
        "from numpy import *\n" + RIGHT_ADD,
        "from math import lcm\nimport os as edge\nfrom helper import add",
        "from helper import *",
        "import site; site.addsitedir(__file__ + '/../site-packages')\n"
        "from installed import *\nfrom installed import add",
    ],
)
def test_a_librarys_function_is_not_taken_for_an_entry(voxpix, plugin, tmp_path, text):
    plugin("from numpy import *\n" + RIGHT_ADD, "helper")
    (tmp_path / "site-packages").mkdir()
    plugin(RIGHT_ADD + "def track(): pass", "site-packages/installed")
    done = voxpix("check", "--plugin", plugin(text))
    assert done.returncode == 0
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["add"]


def test_a_plugin_with_a_comma_in_its_name_is_measured_again(program, sweep_file, plugin, tmp_path):
    sweep = sweep_file(ADD, sampling=QUICK)
    contender = Contender(program, sweep, [f"--plugin={plugin(RIGHT_ADD, 'a,b')}"], tmp_path / "c")
    contender.measure([])
    (record,) = contender.runs[0].records
    contender.measure([Side(record, p) for p in record.points if p.series.role == "plugin"])
    assert contender.runs[1].variants == ["a,b"]


def test_a_plugin_that_a_sweep_file_names_is_soaked(voxpix, sweep_file, run, plugin):
    sweep = sweep_file(ADD, plugins=[str(plugin(RIGHT_ADD))])
    voxpix("soak", sweep, "--variant", "mine", "--frames", 20, "-o", run.folder)
    (soak,) = run.read("soak.json")["soaks"]
    assert soak["status"] == "verified", soak


@pytest.mark.parametrize(
    ("kept_bytes", "flat"), [("2**20 * (len(kept) == 80)", True), ("20_000", False)]
)
def test_a_longer_soak_tells_one_step_from_a_slow_leak(
    voxpix, sweep_file, run, plugin, kept_bytes, flat
):
    source = f"kept = []\n{RIGHT_ADD}    kept.append(b'x' * ({kept_bytes}))\n"
    sweep = sweep_file(ADD, plugins=[str(plugin(source))])
    done = voxpix("soak", sweep, "--variant", "mine", "--frames", 100, "-o", run.folder)
    (soak,) = run.read("soak.json")["soaks"]
    assert (soak["frames"][-1], soak["flat"], done.returncode == 0) == (400, flat, flat)


def test_a_faulty_plugin_costs_only_its_own_point(measure):
    status, points = measure(
        EDGE,
        {**QUICK, "timeout_s": 3},
        raises="def edge(image, low, high, l2):\n    return 1 / 0\n",
        crashes="import ctypes\ndef edge(*_):\n    ctypes.string_at(0)\n",
        hangs="import time\ndef edge(*_):\n    time.sleep(99)\n",
        exits="def edge(*_):\n    raise SystemExit(0)\n",
        misshapen="def edge(image, *_):\n    return image[1:]\n",
        declines="def edge(*_):\n    raise NotImplementedError('too small')\n",
        scribbles="def edge(image, *_):\n    image[0] += 1\n    return image\n",
    )
    assert status == 1
    assert points["cpu"]["status"] == "verified"
    for name, (outcome, words) in {
        "raises": ("error", 'raises.py", line 2, in edge'),
        "crashes": ("crashed", 'crashes.py", line 3 in edge'),
        "hangs": ("timed_out", 'hangs.py", line 3 in edge'),
        "exits": ("error", "SystemExit"),
        "misshapen": ("error", "the shape (63, 96), and must have (64, 96)"),
        "declines": ("skipped", "too small"),
        "scribbles": ("wrong", "it changed its input"),
    }.items():
        assert points[name]["status"] == outcome
        assert words in points[name]["reason"]


def test_an_inexact_edge_map_is_held_to_the_stated_share(measure):
    case = EDGE | {"axes": EDGE["axes"] | {"width": 300, "height": 200, "max_differing": 0.04}}
    _, points = measure(case, near=SOBEL, claims_exact=SOBEL.replace("EXACT = False", ""))
    assert (points["near"]["status"], points["near"]["exact"]) == ("verified", False)
    assert 0 < points["near"]["accuracy"]["differing_pixels"] <= 0.04 * 300 * 200
    assert points["claims_exact"]["status"] == "wrong"


def test_another_detector_is_judged_by_the_labels(measure):
    nothing = "def lcm(frame):\n    return frame < 0\n"
    _, points = measure(LCM, hat=TOP_HAT, nothing=nothing, everything=nothing.replace("<", ">="))
    assert points["hat"]["status"] == "verified"
    assert points["hat"]["accuracy"]["pd"] >= points["hat"]["accuracy"]["min_pd"] > 0
    assert points["nothing"]["status"] == points["everything"]["status"] == "wrong"


def test_another_registration_is_judged_by_the_truth(measure):
    case = NDT | {"axes": {"input": "corner", "density": 100, "voxel_sizes": [2, 1]}}
    _, points = measure(case, icp=ICP, lazy="def ndt(target, source, guess):\n    return guess\n")
    assert points["icp"]["status"] == "verified", points["icp"]
    assert points["icp"]["judged_by"] == "tolerance"
    assert "degrees off" in points["lazy"]["reason"]


def test_the_fastest_verified_tuning_stands_for_a_plugin(measure):
    text = """
import time
TUNINGS = [1, 2, 3]
def make_add(case):
    def add(points, offset):
        time.sleep([0, 0, 0, 0.01][case.tuning])
        points += offset * (case.tuning > 1)
    return add
"""
    _, points = measure(ADD, tuned=text)
    assert (points["tuned"]["status"], points["tuned"]["block"]) == ("verified", 2)
    tried = [each["status"] for each in points["tuned"]["picked_from"]]
    assert tried == ["wrong", "verified", "skipped"]
    assert "far slower" in points["tuned"]["picked_from"][2]["reason"]


def test_a_tuning_that_was_right_by_luck_gives_way_to_the_next(measure, tmp_path):
    text = f"""{TOP_HAT.replace("def lcm", "def top_hat")}
import time
from pathlib import Path
TUNINGS = [1, 2]
def make_lcm(case):
    count = Path({str(tmp_path)!r}, f"set-ups-{{case.tuning}}")
    count.write_text((count.read_text() if count.exists() else "") + "x")
    fails = case.tuning == 1 and len(count.read_text()) > 2  # in its second repeat
    def lcm(frame):
        time.sleep([0, 0.02, 0.025][case.tuning])
        return top_hat(frame) & (not fails)
    return lcm
"""
    _, points = measure(LCM | {"sampling": {"repeats": 2}}, lucky=text)
    point = points["lucky"]
    assert (point["status"], point["block"], len(point["repeats"])) == ("verified", 2, 2)
    assert [each["status"] for each in point["picked_from"]] == ["wrong", "verified"]
    assert "reason" not in point


def test_a_tuning_that_starts_slowly_can_still_win(measure):
    text = """
import time
TUNINGS = [1, 2]
def make_add(case):
    pauses = [0.02] * 1000 if case.tuning == 1 else [0.1] * 3
    def add(points, offset):
        time.sleep(pauses.pop() if pauses else 0)
        points += offset
    return add
"""
    _, points = measure(ADD, tuned=text)
    assert (points["tuned"]["status"], points["tuned"]["block"]) == ("verified", 2)


def test_a_parameter_that_a_plugin_does_not_list_skips_it(measure):
    case = EDGE | {"axes": EDGE["axes"] | {"depth": "16-bit"}}
    status, points = measure(case, mine=SOBEL)
    assert (status, points["mine"]["status"]) == (0, "skipped")
    assert "`depth`" in points["mine"]["reason"]


def test_a_changed_file_is_not_resumed_over(voxpix, refused, sweep_file, run, plugin):
    sweep = sweep_file(ADD, sampling=QUICK, plugins=["mine.py"])
    plugin(RIGHT_ADD)
    for _ in range(2):
        assert voxpix("sweep", sweep, "-o", run.folder).returncode == 0
    plugin(RIGHT_ADD + "# tuned\n")
    assert "the plug-in mine" in refused("sweep", sweep, "-o", run.folder)


def test_a_file_that_is_no_plugin_is_refused_with_the_cause(voxpix, refused, plugin, tmp_path):
    assert "must define one or more of" in refused("check", "--plugin", plugin("x = 1"))
    assert "rename the file" in refused("check", "--plugin", plugin(RIGHT_ADD, "cpu"))
    assert "No such file" in refused("check", "--plugin", tmp_path / "absent.py")
    assert ".so file built from" in refused("check", "--plugin", tmp_path / "kernel.cu")
    done = voxpix("check", "--plugin", plugin("import absent_package"))
    assert done.returncode == 2
    assert "No module named 'absent_package'" in done.stderr


def test_a_peer_that_is_not_installed_is_skipped_with_the_reason(voxpix, sweep_file, run, plugin):
    plugin("import absent_package", "rival")
    assert (
        voxpix("sweep", sweep_file(ADD | {"peers": "rival.py"}), "-o", run.folder).returncode == 0
    )
    rival = run.points("variant")["rival"]
    assert (rival["status"], rival["role"]) == ("skipped", "peer")
    assert "`make peers` installs it: ModuleNotFoundError" in rival["reason"]


def test_check_meets_a_fault_on_every_seventh_call(voxpix, plugin):
    text = "calls = []\ndef add(points, offset):\n    calls.append(0)\n"
    done = voxpix("check", "--plugin", plugin(text + "    points += offset * (len(calls) % 7 > 0)"))
    assert done.returncode == 1
    assert "wrong" in done.stdout


def build(compiler, source, folder):
    library = folder / f"{source.stem}.so"
    subprocess.run(
        [*compiler, "-shared", "-I", ROOT / "include", source, "-o", library], check=True
    )
    return library


def has_gpu(voxpix):
    return voxpix("doctor", "--require-gpu").returncode == 0


def test_the_examples_for_the_cpu(voxpix, tmp_path):
    library = build(["c++", "-O2", "-fPIC"], ROOT / "examples/my_cpp_add.cpp", tmp_path)
    done = voxpix("check", "--plugin", library, "--plugin", ROOT / "examples/my_add.py")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("trials verified") == 2


def test_the_cupy_example(voxpix):
    pytest.importorskip("cupy")
    done = voxpix("check", "--plugin", ROOT / "examples/my_cupy_add.py")
    assert done.returncode == (0 if has_gpu(voxpix) else 3), done.stdout + done.stderr


def test_the_cuda_example_and_an_overrun_planted_in_it(voxpix, tmp_path, run):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    nvcc = ["nvcc", "-lineinfo", "-Xcompiler", "-fPIC"]
    example = ROOT / "examples/my_cuda_add.cu"
    done = voxpix("check", "--plugin", build(nvcc, example, tmp_path))
    assert done.returncode == (0 if has_gpu(voxpix) else 3), done.stdout + done.stderr
    if not has_gpu(voxpix):
        return
    overrun = tmp_path / "overrun.cu"
    overrun.write_text(example.read_text().replace("index >= count", "index > count"))
    library = build(nvcc, overrun, tmp_path)
    voxpix("sanitize", "--plugin", library, "--tool", "memcheck", "-o", run.folder)
    assert run.read("sanitizer.json")["variants"][0]["verdict"] == "findings"


@pytest.mark.parametrize(
    "variable",
    ["OMP_PROC_BIND=true", "OMP_THREAD_LIMIT=1", "OMP_DYNAMIC=true", "OMP_NUM_THREADS=999"],
)
def test_a_worker_has_the_threads_that_the_record_says(measure, run, monkeypatch, variable):
    monkeypatch.setenv(*variable.split("="))
    text = """
import json, os
THREADED = True
def make_add(case):
    limits = [name for name in os.environ if name in ("OMP_THREAD_LIMIT", "OMP_DYNAMIC")]
    raise NotImplementedError(json.dumps([case.threads, len(os.sched_getaffinity(0)), limits]))
"""
    _, points = measure(ADD | {"threads": "all"}, spy=text)
    cores = len(os.sched_getaffinity(0))
    assert json.loads(points["spy"]["reason"]) == [points["spy"]["threads"], cores, []]
    (host,) = run.read("run.json")["hosts"].values()
    assert points["spy"]["threads"] <= host["system"]["cpu_cores"] == cores


def test_google_benchmarks_variables_overwrite_nothing(measure, tmp_path, monkeypatch):
    mine = tmp_path / "mine.json"
    mine.write_text("kept")
    monkeypatch.setenv("BENCHMARK_OUT", str(mine))
    assert measure(ADD)[0] == 0
    assert mine.read_text() == "kept"


def test_time_for_which_the_job_is_suspended_is_no_time_out(measure):
    text = """
import os, signal, time
def make_add(case):
    os.kill(os.getppid(), signal.SIGSTOP)
    time.sleep(4)
    os.kill(os.getppid(), signal.SIGCONT)
    time.sleep(0.2)
    return lambda points, offset: points.__iadd__(offset)
"""
    _, points = measure(ADD, {**QUICK, "timeout_s": 3}, paused=text)
    assert points["paused"]["status"] == "verified"


def test_a_python_without_numpy_is_named_with_the_remedy(voxpix, plugin, tmp_path, monkeypatch):
    bare = tmp_path / "python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare.chmod(0o755)
    monkeypatch.setenv("PYTHON", str(bare))
    done = voxpix("check", "--plugin", plugin("def add(points, offset): pass"))
    assert done.returncode == 2 and "has no NumPy; install it, or set PYTHON" in done.stderr
