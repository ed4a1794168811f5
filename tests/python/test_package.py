import importlib.metadata
import inspect
import os
import pickle
import re
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import voxpix
from voxpix import _native, add, edge, lcm, ndt

PACKAGE = Path(voxpix.__file__).parent
ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"


def test_the_wheel_has_the_stable_abi_and_needs_only_numpy():
    assert "-cp310-abi3-manylinux" in os.environ["VOXPIX_WHEEL"]
    assert importlib.metadata.requires("voxpix") == ["numpy>=1.21"]
    assert importlib.metadata.version("voxpix") == voxpix.__version__
    needed = re.findall(
        r"(\S+) => (\S+)", subprocess.check_output(["ldd", _native.__file__], text=True)
    )
    outside = {name.partition(".")[0] for name, path in needed if "voxpix.libs" not in path}
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++"}


def test_it_works_without_a_gpu_and_imports_no_other_array_library(python):
    program = """
        import sys, numpy, voxpix
        edges = voxpix.canny(numpy.eye(9, dtype="u1"), 1)
        print(edges.any(), voxpix.edge.Detector().execution.backend)
        print({"torch", "cupy", "jax", "cv2"} & set(sys.modules))
    """
    output = python(program=program, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert output == "True cpu\nset()\n"


def test_the_stub_names_what_the_binary_has():
    assert (PACKAGE / "py.typed").exists()
    stub = (PACKAGE / "_native.pyi").read_text()
    named = set(re.findall(r"^(?:def |class )?([A-Za-z]\w+)[(:]", stub, re.M))
    assert named == {name for name in dir(_native) if not name.startswith("_")}


def test_every_public_name_has_a_docstring():
    public = [getattr(m, name) for m in (voxpix, add, edge, lcm, ndt) for name in m.__all__]
    for each in filter(inspect.isclass, public[:]):
        public += [
            value for name, value in inspect.getmembers(each, inspect.isfunction) if name[0] != "_"
        ]
    assert len(public) > 50 and [each for each in public if not each.__doc__] == []


def test_reprs(yard):
    detector = edge.Detector(edge.Parameters(40, 90), voxpix.Execution("cpu", 2))
    assert repr(detector) == (
        "voxpix.edge.Detector(Parameters(low=40, high=90, norm='l1', blur=0), "
        "Execution(backend='cpu', threads=2, block=0, device=-1))"
    )
    result = repr(voxpix.register(yard.target, yard.source))
    assert re.match(
        r"<Result converged: translation \(0\.[45]\d+, -0\.\d+, 0\.\d+\), turn 3\.\d\d°", result
    )


def test_objects_and_results_reach_another_process(photo, sky, yard):
    detector, registration = edge.Detector(), ndt.Registration()
    detector.set_thresholds(40, 90)
    sent = (
        detector,
        registration,
        voxpix.find_targets(sky),
        voxpix.register(yard.target, yard.source),
    )
    copy, _, targets, result = pickle.loads(pickle.dumps(sent))
    assert np.array_equal(copy.detect(photo), cv2.Canny(photo, 40, 90))
    assert targets == sent[2] and result.converged
    registration.set_target(yard.target)
    with pytest.raises(TypeError, match="map cannot be pickled"):
        pickle.dumps(registration)


def test_the_canny_example(python, photo):
    cv2.imwrite("photo.png", photo)
    python(EXAMPLES / "canny.py", "photo.png", "edges.png")
    assert np.array_equal(cv2.imread("edges.png", cv2.IMREAD_UNCHANGED), cv2.Canny(photo, 50, 150))


def test_the_torch_example(python, photos):
    pytest.importorskip("torch")
    files = {f"{index}.png": photo for index, photo in enumerate(photos)}
    for file, photo in files.items():
        cv2.imwrite(file, photo)
    assert python(EXAMPLES / "canny_torch.py", *files).splitlines() == [
        f"{file}: {(cv2.Canny(photo, 50, 150) > 0).mean():.4f}" for file, photo in files.items()
    ]


def test_the_las_example(python, yard):
    laspy = pytest.importorskip("laspy")
    corner = np.array([600_000, 5_400_000, 300.0])
    far = yard.moved(corner, corner)
    for file, points in ("target.las", far.target), ("source.laz", far.source):
        cloud = laspy.create(point_format=3)
        cloud.header.scales, cloud.header.offsets = np.full(3, 0.001), corner
        cloud.x, cloud.y, cloud.z = points.T
        cloud.intensity = np.arange(len(points))
        cloud.write(file)
    python(EXAMPLES / "register_las.py", "target.las", "source.laz", "aligned.laz")
    aligned = laspy.read("aligned.laz")
    assert abs(aligned.xyz - (far.source @ far.pose[:3, :3].T + far.pose[:3, 3])).max() < 0.02
    assert np.array_equal(aligned.intensity, np.arange(len(far.source)))


@pytest.mark.parametrize("page", ["README.md", "python.md"])
def test_the_manuals_programs_run(page, photo, sky, yard):
    cv2.imwrite("photo.jpg", photo)
    programs = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)
    names = {"image": photo, "frame": sky, "target": yard.target, "source": yard.source}
    names |= {"scans": [yard.source] * 2}
    for program in programs:
        exec(program, names)
    assert names["edges"].shape == photo.shape and names["edges"].any()
