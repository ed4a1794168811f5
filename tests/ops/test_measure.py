"""ci/measure.sh and ci/gpu.sh, on the real program without a GPU."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from plots.records import load_run

CI = Path(__file__).resolve().parents[2] / "ci"


@pytest.fixture
def results(awkward_folder):
    return awkward_folder / "results"


@pytest.fixture
def measure(program, small_sweep, results):
    def run(*flags, script="measure.sh", **variables):
        ours = {"VOXPIX": program, "SWEEP": small_sweep, "RESULTS": results, "RUN": ""}
        ours |= {"STEPS": "sweep sanitize report", "CUDA_VISIBLE_DEVICES": ""}
        environment = os.environ | ours | variables
        return subprocess.run(
            [CI / script, *flags], capture_output=True, text=True, env=environment
        )

    return run


@pytest.fixture
def wrapped(program, tmp_path):
    """The program behind a line of shell."""

    def wrap(line):
        file = tmp_path / "wrapped"
        file.write_text(f'#!/bin/sh\n{line}\nexec {shlex.quote(str(program))} "$@"\n')
        file.chmod(0o755)
        return file

    return wrap


def runs(results):
    return sorted(folder.name for folder in results.glob("small-*"))


def test_an_unfinished_run_resumes_and_a_finished_one_is_kept(measure, results):
    stopped = measure("--max-minutes", "0.00001")
    assert stopped.returncode == 0 and "the same command resumes" in stopped.stdout
    assert not (results / "latest/report").exists()

    resumed = measure()
    assert resumed.returncode == 0 and "sanitize is left out" in resumed.stdout
    (first,) = runs(results)
    assert len(load_run(results / first).records) == 3
    assert "there is no GPU" in (results / "latest/report/report.md").read_text()

    assert measure(STEPS="sweep").returncode == 0
    assert runs(results) == [first, (results / "latest").resolve().name]


def test_a_report_alone_goes_to_the_last_run_and_other_flags_get_another_folder(measure, results):
    assert "no run to report on" in measure(STEPS="report").stderr
    assert measure().returncode == 0 and measure(STEPS="report").returncode == 0
    assert len(runs(results)) == 1 and (results / "latest/report").exists()
    assert measure("--max-minutes", "0.00001").returncode == 0
    assert measure("--budget", "0.01", STEPS="sweep").returncode == 0
    assert measure(STEPS="report").returncode == 0
    assert len(runs(results)) == 3 and (results / runs(results)[-1] / "report").exists()


def test_another_program_does_not_resume_the_run(measure, wrapped, results):
    for version in ("# one", "# two"):
        assert measure(VOXPIX=wrapped(version), STEPS="sweep").returncode == 0
    assert len(runs(results)) == 2


def test_a_finding_fails_the_command_but_not_the_report(measure, wrapped, results):
    finished = measure(VOXPIX=wrapped('[ "$1" != sanitize ] || exit 1'))
    assert finished.returncode == 1 and "found faults: sanitize" in finished.stderr
    assert (results / "latest/report/report.md").exists()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"VOXPIX": "absent"}, "VOXPIX=absent"),
        ({"SWEEP": "", "PROFILE": "fast"}, "PROFILE=fast"),
        ({"SWEEP": "absent.json"}, "absent.json"),
        ({"STEPS": "sweeep"}, "sweeep"),
        ({"PYTHON": "false"}, "PYTHON="),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(measure, results, variables, message):
    finished = measure(**variables)
    (line,) = finished.stderr.splitlines()
    assert finished.returncode == 2 and message in line
    assert not results.exists()


def test_a_plugin_among_the_sweeps_flags_is_checked_too(measure, tmp_path):
    (tmp_path / "idle.py").write_text("def add(points, offset): pass")
    sweep = CI.parent / "harness/sweeps/headline.json"
    flags = "--problem", "add", "--variant", "idle", f"--plugin={tmp_path}/idle.py"
    finished = measure(*flags, STEPS="check", SWEEP=sweep, PYTHON=sys.executable)
    assert finished.returncode == 1 and "add idle on awkward" in finished.stdout


def test_a_sweep_files_plugins_are_checked_and_sanitized(measure, wrapped, small_sweep):
    parts = small_sweep.parent / "parts"
    parts.mkdir()
    (parts / "idle.py").write_text("def add(points, offset): pass")
    part = json.loads(small_sweep.read_text()) | {"plugins": "idle.py"}
    (parts / "one.json").write_text(json.dumps(part))
    small_sweep.write_text(json.dumps({"include": [{"file": "parts/*.json"}]}))
    idle = wrapped('[ "$1" = sweep ] || exit 0')
    lines = measure(VOXPIX=idle, STEPS="check sanitize", PYTHON=sys.executable).stdout.splitlines()
    assert [line.split()[2] for line in lines if f"={parts}/idle.py" in line] == [
        "check",
        "sanitize",
    ]


def test_a_finished_sweep_or_an_edited_plugin_gets_a_new_folder(measure, results, tmp_path):
    def sweep(edition, *flags):
        file = tmp_path / "mine.py"
        file.write_text(f"def add(points, offset): points += offset  # {edition}")
        done = measure(f"--plugin={file}", *flags, STEPS="sweep", PYTHON=sys.executable)
        assert done.returncode == 0 and "name another folder" not in done.stderr
        assert (results / "latest").resolve().name == runs(results)[-1]
        return len(runs(results))

    stop = "--max-minutes=0.00001"
    assert [sweep(1, stop), sweep(2, stop), sweep(2), sweep(2, stop)] == [1, 2, 2, 3]


def test_the_gpu_job_fails_without_a_gpu(measure, results):
    assert measure(script="gpu.sh").returncode == 3
    assert not results.exists()


def test_the_gpu_job_fails_without_a_sanitizer(measure, wrapped):
    with_gpu = wrapped('[ "$1" != doctor ] || exit 0')
    finished = measure(script="gpu.sh", VOXPIX=with_gpu, STEPS="sanitize")
    assert finished.returncode == 1 and "found faults: sanitize" in finished.stderr


def test_the_gpu_job_gates_against_the_last_good_program_of_main(measure, wrapped, results):
    state = results.parent / "state"

    def job(name, line, branch, steps="sweep"):
        program = wrapped(f'[ "$1" != doctor ] || exit 0; {line}')
        variables = {"PROFILE": "ci", "STATE": state, "BRANCH": branch, "RUN": results / name}
        return measure(script="gpu.sh", VOXPIX=program, STEPS=steps, TOLERANCE="900", **variables)

    first = job("first", "true", "main", "sweep report")
    assert first.returncode == 0 and (first.stdout + first.stderr).count("report/report.md") == 1
    good = (state / "good/voxpix").read_text()
    lost = job("second", '[ "$1" != sweep ] || set -- "$@" --variant=reference', "main")
    assert lost.returncode == 1 and "3 gone" in lost.stdout and "Rounds 1 and 2" in lost.stderr
    assert (state / "good/voxpix").read_text() == good
    assert len(list(state.glob("history/*.json"))) == 2
