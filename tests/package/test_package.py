"""The library as other projects get it. The programs and CMake lines are those of the docs."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/library.md").read_text(encoding="utf-8")
IMAGES, TRACKING, LOCALISING, PCL_PROGRAM = re.findall(r"```cpp\n(#include.*?)```", PAGE, re.S)
FIND_PACKAGE, FETCH_CONTENT = re.findall(r"```cmake\n(.*?)```", PAGE, re.S)


def run(*command, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def build(program):
    folder = program.parents[1]
    if "-fsanitize" in (folder / "CMakeCache.txt").read_text():
        pytest.skip("a sanitized library needs a sanitized consumer")
    return folder


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """Installed in one place and used from another, as an archive's contents are."""
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def build_and_run(folder, source, cmake_lines, *flags):
    (folder / "app.cpp").write_text(source)
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(app CXX)\nadd_executable(app app.cpp)\n"
        + cmake_lines
    )
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *flags)
    run("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    assert run(folder / "build/app") == ""
    return (folder / "build/CMakeCache.txt").read_text()


def versions_of(name, current):
    """An example as each release's manual had it, which must keep working, and as it is now."""
    files = sorted(ROOT.glob(f"tests/released/*/programs/{name}.cpp"))
    names = {current: name} | {file.read_text(): f"{name}-{file.parts[-3]}" for file in files}
    return [pytest.param(source, id=label) for source, label in names.items()]


@pytest.mark.parametrize(
    "source",
    versions_of("images", IMAGES)
    + versions_of("tracking", TRACKING)
    + versions_of("localising", LOCALISING),
)
def test_an_example_needs_only_the_installed_package_and_eigen(source, prefix, tmp_path):
    cache = build_and_run(tmp_path, source, FIND_PACKAGE, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert not re.search(r"^(CMAKE_CUDA|CUDAToolkit|PCL|OpenCV|hwy)", cache, re.M)


@pytest.mark.parametrize("source", versions_of("pcl", PCL_PROGRAM))
def test_the_pcl_example_runs(source, build, prefix, tmp_path):
    cache = (build / "CMakeCache.txt").read_text()
    (headers,) = re.findall(r"^PCL_INCLUDE_DIR:\w+=(.*)", cache, re.M)
    libraries = re.findall(r"^PCL_(?:common|kdtree|search)_LIBRARY:\w+=(.*)", cache, re.M)
    lines = f"{FIND_PACKAGE}target_include_directories(app SYSTEM PRIVATE {headers})\n"
    lines += f"target_link_libraries(app PRIVATE {' '.join(libraries)})\n"
    build_and_run(tmp_path, source, lines, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_a_caller_built_for_its_own_cpu_may_use_the_same_eigen_templates(prefix, tmp_path):
    inverting = LOCALISING.replace(
        "  if (!result.converged())",
        "  const Eigen::Matrix<double, 6, 6> covariance = result.covariance;\n"
        "  if (!covariance.inverse().allFinite()) return 2;\n"
        "  if (!result.converged())",
    )
    assert inverting != LOCALISING
    flags = f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-O3 -march=native"
    build_and_run(tmp_path, inverting, FIND_PACKAGE, *flags)


def test_the_library_exports_only_its_api(prefix):
    (library,) = prefix.glob("lib*/**/libvoxpix.so")
    symbols = run("nm", "-DC", "--defined-only", "--format=just-symbols", library).splitlines()
    owners = {
        re.sub(r"(::(Adder|Detector|Map|Registration|Tracker|VoxelFilter))::.*|\(.*", r"\1", s)
        for s in symbols
    }
    assert {owner.removeprefix("voxpix::") for owner in owners} == {
        *("add::Adder", "edge::Detector", "lcm::Detector"),
        *("ndt::Map", "ndt::Tracker", "ndt::VoxelFilter"),
        *("ndt::Registration", "ndt::guesses_around", "ndt::to_string", "wait"),
    }


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_fetch_content_builds_the_library_without_the_harness(tmp_path):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    flags = f"-DVOXPIX_URL={ROOT.as_uri()}", f"-DVOXPIX_COMMIT={commit}", "-DVOXPIX_CUDA=OFF"
    cache = build_and_run(tmp_path, IMAGES, FETCH_CONTENT, *flags)
    assert not re.search(r"^(PCL|OpenCV|benchmark|GTest)", cache, re.M)


def test_the_installed_command_sweeps_from_another_folder(prefix, tmp_path):
    sweep = prefix / "share/voxpix/sweeps/headline.json"
    flags = "--case", "lcm-frame", "--variant", "cpu", "--scope", "resident", "--budget", "0.01"
    run(prefix / "bin/voxpix", "sweep", sweep, "-o", "run", *flags, cwd=tmp_path)
    (record,) = (tmp_path / "run/records").iterdir()
    assert {point["status"] for point in json.loads(record.read_text())["points"]} == {"verified"}


def test_the_installed_command_runs_an_installed_example_plugin(prefix, tmp_path):
    plugin = prefix / "share/voxpix/examples/my_add.py"
    environment = os.environ | {"PYTHON": sys.executable}
    output = run(prefix / "bin/voxpix", "check", "--plugin", plugin, cwd=tmp_path, env=environment)
    assert "trials verified" in output


def test_cpack_archives_what_is_installed(build, prefix, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("voxpix-*.tar.gz")
    with tarfile.open(archive) as contents:
        archived = {member.name.partition("/")[2] for member in contents if not member.isdir()}
    installed = {str(file.relative_to(prefix)) for file in prefix.rglob("*") if not file.is_dir()}
    assert archived == installed and "include/voxpix/ndt.hpp" in archived
