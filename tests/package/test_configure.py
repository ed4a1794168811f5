"""What CMake makes of other people's toolchains, with stand-ins for nvcc, nvidia-smi and PCL."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CMAKE = shutil.which("cmake")
CUDA_13 = "75 80 86 87 89 90 100 103 110 120 121"


def stand_in(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def nvcc(folder, version="13.0", cards=CUDA_13):
    codes = " ".join(f"sm_{card}" for card in cards.split())
    body = f'case $1 in --version) echo "release {version}, V{version}";; *) echo {codes};; esac'
    return stand_in(folder / "nvcc", body)


@pytest.fixture
def call(tmp_path):
    """Runs one function of cmake/Cuda.cmake, and returns its result."""

    def run(line, *definitions, **environment):
        script = tmp_path / "call.cmake"
        script.write_text(
            f"cmake_minimum_required(VERSION 3.22)\ninclude({ROOT}/cmake/Cuda.cmake)\n{line}\n"
            'message("${result}")'
        )
        flags = ["-DPROJECT_IS_TOP_LEVEL=ON", "-DCMAKE_IGNORE_PATH=/usr/local/cuda/bin"]
        finished = subprocess.run(
            [CMAKE, *flags, *(f"-D{each}" for each in definitions), "-P", script],
            capture_output=True,
            text=True,
            env={"PATH": str(tmp_path)} | {key: str(value) for key, value in environment.items()},
        )
        assert finished.returncode == 0, finished.stderr
        return finished.stderr.strip()

    return run


def test_cudacxx_beats_the_path(call, tmp_path):
    nvcc(tmp_path)
    named = nvcc(tmp_path / "named")
    assert call("voxpix_find_nvcc(result)", CUDACXX=named) == str(named)


def test_an_old_nvcc_gives_way_to_a_newer_one_or_to_none(call, tmp_path):
    nvcc(tmp_path, "11.8")
    assert call("voxpix_find_nvcc(result)") == ""
    newer = nvcc(tmp_path / "newer", "12.4")
    assert call("voxpix_find_nvcc(result)", PATH=f"{tmp_path}:{newer.parent}") == str(newer)


FAMILIES = "75-real;80-real;90-real;100-real;120-real;120-virtual"
EVERY_CARD = "75-real;80-real;86-real;87-real;89-real;90-real;100-real;110-real;120-real"


@pytest.mark.parametrize(
    ("present", "named", "top_level", "expected"),
    [
        ("", "", True, FAMILIES),
        ("8.9 8.6 8.9", "", True, "86-real;89-real;75-virtual"),
        ("8.6", "90-real", True, "90-real"),
        ("8.6", "all", True, f"{EVERY_CARD};120-virtual"),
        ("6.1", "", True, FAMILIES),
        ("13.0", "", True, FAMILIES),
        ("8.7", "52", False, "87-real;75-virtual"),
        ("", "75", False, FAMILIES),
        ("8.9", "61;87", False, "87"),
    ],
)
def test_architectures(call, tmp_path, present, named, top_level, expected):
    stand_in(tmp_path / "nvidia-smi", f"printf '%s\\n' {present}")
    definitions = f"CMAKE_CUDA_ARCHITECTURES={named}", f"PROJECT_IS_TOP_LEVEL={top_level}"
    assert call(f"voxpix_choose_architectures(result {nvcc(tmp_path)})", *definitions) == expected


def test_an_older_toolkit_gets_only_the_cards_that_it_knows(call, tmp_path):
    old = nvcc(tmp_path, "12.0", "50 52 70 75 80 86 87 89 90")
    line = f"voxpix_choose_architectures(result {old})"
    assert call(line) == "75-real;80-real;90-real;90-virtual"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stand-in was built for AVX")
def test_pcl_root_beats_the_system_and_brings_its_alignment(tmp_path):
    root = tmp_path / "zzz/pcl"  # which sorts after /usr
    modules = "common", "io", "io_ply", "filters", "kdtree", "search", "registration"
    for name in ("include/pcl-1.15/pcl/pcl_config.h", *(f"lib/libpcl_{m}.so" for m in modules)):
        stand_in(root / name, "")
    stand_in(
        root / "share/pcl-1.15/PCLConfig.cmake", "list(APPEND PCL_COMPILE_OPTIONS -msse4.2;-mavx2)"
    )
    flags = f"-DPCL_ROOT={root}", "-DVOXPIX_CUDA=OFF", "-DVOXPIX_TESTS=OFF"
    build = tmp_path / "build"
    subprocess.run([CMAKE, "-S", ROOT, "-B", build, *flags], check=True, capture_output=True)

    cache = (build / "CMakeCache.txt").read_text()
    assert f"PCL_INCLUDE_DIR:PATH={root}/include/pcl-1.15\n" in cache
    assert f"PCL_io_LIBRARY:FILEPATH={root}/lib/libpcl_io.so\n" in cache
    for unit in json.loads((build / "compile_commands.json").read_text()):
        assert "-DEIGEN_MAX_ALIGN_BYTES=32" in unit["command"] and "avx" not in unit["command"]


@pytest.mark.parametrize(
    ("absent", "package"), [("Eigen3", "libeigen3-dev"), ("hwy", "libhwy-dev")]
)
def test_one_line_names_a_missing_library(tmp_path, absent, package):
    flags = "-DVOXPIX_CUDA=OFF", "-DVOXPIX_HARNESS=OFF", f"-DCMAKE_DISABLE_FIND_PACKAGE_{absent}=ON"
    command = [CMAKE, "-S", ROOT, "-B", tmp_path, *flags]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode != 0 and f": apt install {package}\n" in finished.stderr


def test_the_commit_is_dirty_with_an_untracked_source_and_known_in_anothers_clone(tmp_path):
    source, header = tmp_path / "clone", tmp_path / "commit.hpp"
    (source / "harness").mkdir(parents=True)
    git = ["git", "-C", source, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    def commit():
        script = ROOT / "harness/measure/records/commit.cmake"
        command = [CMAKE, f"-DSOURCE={source}", f"-DOUTPUT={header}", "-P", script]
        subprocess.run(
            command, check=True, env=os.environ | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
        )
        return header.read_text().split('"')[1]

    (source / "harness/notes.txt").touch()
    assert commit() == head
    (source / "harness/mine.cu").touch()
    assert commit() == f"{head}-dirty"
