"""These tests run on an installed wheel: see ci/test_wheel.sh."""

import importlib
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass

import cv2
import numpy as np
import pytest
import voxpix

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
HAS_GPU = voxpix.add.Adder().execution.backend == "cuda"


@dataclass
class Library:
    """Moves arrays between NumPy and one library on one device."""

    name: str
    on_gpu: bool

    def __post_init__(self):
        if self.on_gpu and not HAS_GPU:
            pytest.skip("there is no GPU")
        if importlib.util.find_spec(self.name) is None:
            pytest.skip(f"{self.name} is not installed")
        self.module = importlib.import_module(self.name)
        if self.name == "jax":
            self.module.config.update("jax_enable_x64", True)

    def put(self, values):
        values = np.array(values, order="C")
        if self.name == "torch":
            if not hasattr(self.module, values.dtype.name):
                pytest.skip(f"this PyTorch has no {values.dtype}")
            return self.module.from_numpy(values).to("cuda" if self.on_gpu else "cpu")
        if self.name == "jax":
            place = self.module.devices("gpu" if self.on_gpu else "cpu")[0]
            return self.module.device_put(values, place)
        return self.module.asarray(values)

    def get(self, array):
        """Its values, once it is known to be of this library and on this device."""
        sample = self.put(np.zeros(1, np.uint8))
        assert type(array) is type(sample)
        assert getattr(array, "device", None) == getattr(sample, "device", None)
        if self.name == "torch":
            return array.cpu().numpy()
        return array.get() if self.name == "cupy" else np.asarray(array)

    def flip(self, array, axis):
        return (
            self.module.flip(array, (axis,))
            if self.name != "jax"
            else self.module.numpy.flip(array, axis)
        )


@pytest.fixture(params=["numpy", "torch", "jax", "torch-gpu", "cupy-gpu", "jax-gpu"])
def library(request):
    return Library(request.param.removesuffix("-gpu"), request.param.endswith("-gpu"))


@pytest.fixture(params=["torch", "cupy"])
def gpu_library(request):
    return Library(request.param, True)


@pytest.fixture(params=["reference", "cpu", "cuda"])
def execution(request):
    if request.param == "cuda" and not HAS_GPU:
        pytest.skip("there is no GPU")
    return voxpix.Execution(request.param)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """What the C++ command prints with --json."""

    def run(*arguments):
        words = [os.environ["VOXPIX"], *map(str, arguments), "--json"]
        return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)

    return run


@pytest.fixture
def python():
    """Runs a program, or Python's arguments, in a new process, and returns what it prints."""

    def run(*arguments, program=None, interpreter=sys.executable, **options):
        words = ["-c", textwrap.dedent(program)] if program else []
        finished = subprocess.run(
            [interpreter, *words, *arguments],
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    return run


@pytest.fixture
def photos():
    """Six different images with weak and strong edges."""
    noise = np.random.default_rng(1).integers(0, 256, (6, 75, 131), np.uint8)
    return np.array([cv2.GaussianBlur(each, (5, 5), 0) for each in noise])


@pytest.fixture
def photo(photos):
    return photos[0]


@pytest.fixture
def sky():
    """A frame with 3 x 3 targets about (20, 12) and (71, 40)."""
    frame = np.random.default_rng(1).integers(20, 24, (60, 90), np.uint8)
    frame[11:14, 19:22] = frame[39:42, 70:73] = 200
    return frame


@dataclass
class Scene:
    target: np.ndarray
    source: np.ndarray
    pose: np.ndarray

    def error(self, pose, points=None):
        """The furthest that `pose` puts a point of the source from its true place."""
        points = self.source if points is None else points
        difference = pose - self.pose
        return np.linalg.norm(points @ difference[:3, :3].T + difference[:3, 3], axis=1).max()

    def moved(self, target_by, source_by):
        pose = self.pose.copy()
        pose[:3, 3] += target_by - pose[:3, :3] @ source_by
        return Scene(self.target + target_by, self.source + source_by, pose)


@pytest.fixture
def yard():
    """Two scans, in doubles, of rolling ground and two walls."""

    def scan(seed):
        a, b, noise = np.random.default_rng(seed).uniform(-10, 10, (3, 4000))
        noise /= 1000
        ground = a, b, 0.3 * np.sin(a) * np.cos(b) - 1.5 + noise
        walls = (a, noise + 9.5, b / 5), (noise - 9.5, b, a / 5)
        return np.vstack([np.column_stack(each) for each in (ground, *walls)])

    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(np.array([0.01, -0.02, 0.06]))[0]
    pose[:3, 3] = 0.5, -0.3, 0.1
    return Scene(scan(1), (scan(2) - pose[:3, 3]) @ pose[:3, :3], pose)
