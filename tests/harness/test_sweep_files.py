import json
from pathlib import Path

import pytest

SWEEPS = Path(__file__).resolve().parents[2] / "harness/sweeps"


@pytest.fixture
def listed(voxpix):
    def lines(*arguments):
        done = voxpix("sweep", "--dry-run", *arguments)
        assert done.returncode == 0, done.stderr
        return [line.strip().split(" (")[0] for line in done.stdout.splitlines()[:-1]]

    return lines


@pytest.mark.parametrize("path", sorted(SWEEPS.glob("*.json")), ids=lambda path: path.stem)
def test_the_shipped_sweeps_are_valid(listed, path):
    assert listed(path)


def test_inputs_are_crossed_with_axes_and_override_them(listed, sweep_file):
    inputs = [{"label": "a", "nodes": 5}, {"nodes": 6, "laps": 9}]
    lines = listed(sweep_file({"axes": {"laps": [1, 2]}, "inputs": inputs}))
    assert lines[::2] == ["one/a/nodes:5/laps:1", "one/a/nodes:5/laps:2", "one/nodes:6/laps:9"]


def test_only_gpu_variants_are_pinned_and_only_tunable_ones_have_blocks(listed, sweep_file):
    case = {"variants": ["*sound", "best*"], "scopes": ["pinned", "paced"], "blocks": ["all", 256]}
    assert listed(sweep_file(case))[1:] == [
        "sound/paced",
        *(f"best_at_256/paced/block:{block}" for block in (128, 256, 512)),
        "gpu_sound/pinned",
        "gpu_sound/paced",
    ]


def test_includes_are_relative_and_come_first_and_flags_select(listed, sweep_file):
    sweep_file({"name": "b"}, name="parts [1]/b-x.json")
    sweep_file({"name": "a"}, name="parts [1]/a-x.json")
    sweep_file({"name": "never"}, name="parts [1]/c-y.json")
    top = sweep_file({"name": "own?"}, include="parts [1]/*-x.json")
    assert listed(top)[::2] == ["a", "b", "own?"]
    assert listed("--case", "own?,a*", top)[::2] == ["a", "own?"]
    assert listed(top, "--shard", "1/2")[::2] == ["b"]


def test_a_file_as_windows_saves_it_reads_the_same(listed, sweep_file):
    path = sweep_file({"name": "größe"})
    plain = listed(path)
    text = json.dumps(json.loads(path.read_text()), indent="\t", ensure_ascii=False)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert listed(path) == plain


def test_writing_a_default_does_not_change_an_id(voxpix, sweep_file):
    plain = voxpix("sweep", "--dry-run", sweep_file({})).stdout
    assert voxpix("sweep", "--dry-run", sweep_file({"axes": {"nodes": 128}})).stdout == plain


def real(problem, **axes):
    return {"problem": problem, "variants": "cpu", "axes": axes}


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        ({"varaints": 1}, "cases[0]: unknown key 'varaints'; the choices are name, problem,"),
        ({"problem": "sift"}, "cases[0].problem: unknown problem 'sift'; the choices are"),
        ({"variants": ["sound", "x"]}, "variants[1]: unknown variant 'x'; the choices are sound,"),
        ({"variants": []}, "cases[0].variants: an empty list selects nothing"),
        ({"scopes": "hot"}, "unknown scope 'hot'; the choices are resident, resident_cold,"),
        ({"scopes": "pinned"}, "it selects nothing"),
        ({"axes": {"size": 1}}, "axes: unknown axis 'size'; the choices are nodes, laps"),
        ({"axes": {"nodes": [1, 0]}}, "axes.nodes[1]: expected a whole number from 1 to"),
        ({"axes": {"nodes": 1.5}}, "expected a whole number"),
        ({"axes": {"nodes": "5"}}, "expected a whole number"),
        ({"axes": {"nodes": [5, 5]}}, "the same input twice"),
        ({"inputs": [{"lable": "a"}]}, "inputs[0]: unknown axis 'lable'"),
        ({"threads": "many"}, "threads: unknown thread count 'many'; the choices are all"),
        ({"blocks": 100}, "blocks: a block size is 64, 128,"),
        ({"leave_out": {"variants": "sound"}}, "leave_out: the key 'reason' is missing"),
        ({"sampling": {"repeats": 0}}, "sampling.repeats: expected a whole number from 1"),
        ({"sampling": {"min_samples": 9, "max_samples": 5}}, "min_samples is above max_samples"),
        (real("lcm", cell_sizes=[4]), "cases[0]: a cell size must be odd"),
        (real("ndt", voxel_sizes=[0.5, 1, 2]), "cases[0]: voxel sizes must go from coarse to fine"),
        (real("add", stride=13), "cases[0]: stride must be a multiple of 4"),
        *((real(name, input="files"), "`files` needs") for name in ("add", "ndt", "edge", "lcm")),
        (real("ndt", density=[250, 500]), "density[0]: it has effect only where `input` is corner"),
        ({"name": 7}, "name: expected text"),
        ({"axes": dict.fromkeys(["nodes", "laps"], list(range(1, 50_000)))}, "100,000 points"),
    ],
)
def test_a_bad_case_is_refused_before_anything_runs(refused, sweep_file, run, case, complaint):
    assert complaint in refused("sweep", sweep_file(case), "-o", run.folder)
    assert not run.folder.exists()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "line 1, column 1"),
        (b'{\n"cases": [],\n}', "line 3"),
        (b"[]", "expected an object"),
        (b"{}", "it has no cases"),
        (b'{"version": 2}', "reads version 1"),
        (b'{"about": 1e999}', "overflow"),
        (b'{"cases": [], "cases": []}', "the key 'cases' twice"),
        (b'{"include": "bad.json"}', "included twice"),
        (b'{"include": "absent.json"}', "absent.json: No such file"),
        (b'{"include": "prts/*.json"}', "no file matches"),
        (b'{"include": "."}', "Is a directory"),
        ("{}".encode("utf-16"), "save it as UTF-8"),
        (b"[" * 500_000, "nests deeper"),
        (b" " * 2**20 + b"{}", "at most 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(refused, tmp_path, content, complaint):
    (tmp_path / "bad.json").write_bytes(content)
    assert complaint in refused("sweep", tmp_path / "bad.json", "--dry-run")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--case", "two"], "--case: unknown case 'two'; the choices are one"),
        (["--variant", "cuda"], "--variant: unknown variant 'cuda'; the choices are sound"),
        (["--scope", "paced"], "select nothing"),
        (["--shard", "2/2"], "--shard: expected I/N"),
        (["--repeats", "0"], "--repeats"),
        (["--budget", "nan"], "--budget"),
        ([], "-o"),
    ],
)
def test_bad_flags_are_refused(refused, sweep_file, flags, complaint):
    assert complaint in refused("sweep", sweep_file({}), *flags)


def test_two_cases_may_not_share_a_name(refused, sweep_file):
    assert "cases[1].name: another case" in refused("sweep", sweep_file({}, {}), "--dry-run")


@pytest.mark.parametrize(
    ("problem", "entry", "limit"),
    [
        ("add", {"points": 1e8, "stride": 4096}, "16 GiB"),
        ("ndt", {"points": 200000, "target_copies": 1000}, "100 million"),
        ("edge", {"frames": 4096}, "pixels"),
        ("edge", {"curves": "picture"}, "65,536"),
        ("add", {"label": "a" * 2001}, "2,000 bytes"),
    ],
)
def test_limits_are_checked_before_the_work(problem, entry, limit, refused, sweep_file):
    case = {"problem": problem, "variants": "cpu", "inputs": [entry]}
    assert limit in refused("sweep", sweep_file(case), "--dry-run")
