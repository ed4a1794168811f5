import json
import os
import subprocess
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from plots.__main__ import main
from plots.gate import history
from plots.gate.verdicts import Rules, compare
from plots.records import BadInput

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def seeded(new_maker):
    def make(seed, factor=lambda variant, size: 1, sizes=8, **noise):
        maker = new_maker(f"run {seed}", seed=seed, **{"repeats": 5, "scatter": 0.02} | noise)
        for size in range(1, sizes + 1):
            points = [maker.point(name, size * factor(name, size)) for name in ("cuda", "cpu")]
            maker.add("size", points, points=size)
        return maker

    return make


def verdicts(base, new, *allowed):
    found = compare(base.load(), new.load(), Rules(allowed=allowed)).findings
    return dict(Counter(finding.verdict for finding in found))


def cuda_times(factor):
    return lambda variant, size: factor if variant == "cuda" else 1


def test_a_quiet_rerun_is_the_same(seeded):
    assert verdicts(seeded(1, drift=0.01), seeded(2, drift=0.01)) == {"same": 16}


@pytest.mark.parametrize(("repeats", "drift"), [(1, 0.03), (3, 0.03), (5, 0.1)])
def test_noisy_reruns_seldom_raise_an_alarm(seeded, repeats, drift):
    runs = [seeded(seed, drift=drift, repeats=repeats, samples=10).load() for seed in range(15)]
    statuses = [compare(base, new, Rules()).status for base, new in combinations(runs, 2)]
    # The risk is 1%, but these 105 pairs share runs, so their alarms come in clusters.
    assert statuses.count("failed") <= 4


@pytest.mark.parametrize(("factor", "verdict"), [(1.1, "slower"), (1 / 1.1, "faster")])
def test_a_variant_that_moves_10_percent_is_caught(seeded, factor, verdict):
    found = verdicts(seeded(1, drift=0.005), seeded(2, cuda_times(factor), drift=0.005))
    assert found == {"same": 8, verdict: 8}


def test_a_peers_slowdown_is_not_ours_but_casts_doubt_on_ours(new_maker):
    def run(name, cuda, npp):
        maker = new_maker(name, repeats=5, scatter=0.01)
        maker.add("one", [maker.point("cuda", cuda), maker.point("npp", npp)])
        return maker

    assert verdicts(run("a", 1, 1), run("b", 1.01, 3)) == {"same": 1}
    assert verdicts(run("a", 1, 1), run("c", 1.3, 1.3)) == {"undecided": 1}


def test_lost_accuracy_and_grown_memory_fail_unless_allowed(seeded):
    base, new = seeded(1, sizes=2), seeded(2, sizes=2)
    for maker, pd, size in ((base, 0.9, 1e7), (new, 0.45, 1e8)):
        maker.records[0]["points"][0]["accuracy"] = {"pd": pd}
        maker.records[1]["points"][0]["device_memory"] = {"allocated_bytes": size}
    assert verdicts(base, new) == {"less accurate": 1, "more memory": 1, "same": 2}
    assert verdicts(base, new, "size/*/cuda") == {"allowed": 2, "same": 2}


def test_points_pair_when_their_ids_and_defaults_change(seeded):
    new = seeded(2)
    for record in new.records:
        record.update(id=f"other-{record['id']}", axes=record["axes"] | {"added": 1})
    assert verdicts(seeded(1), new) == {"same": 16}


def test_a_certain_change_within_the_tolerance_is_the_same(seeded):
    assert verdicts(seeded(1), seeded(2, cuda_times(1.03))) == {"same": 16}


def test_a_result_that_turns_wrong_or_unclean_fails(seeded):
    new = seeded(2, cuda_times(0.5), sizes=2)
    new.verdicts["add", "cuda"] = "findings"
    new.records[0]["points"][1]["status"] = "wrong"
    assert verdicts(seeded(1, sizes=2), new) == {"wrong": 3, "same": 1}


def test_other_data_and_absent_points_do_not_pass(seeded):
    new = seeded(2, sizes=3)
    new.records[0]["input"]["hash"] = "other"
    new.records[1]["points"][0]["status"] = "skipped"
    assert verdicts(seeded(1, sizes=4), new) == {"undecided": 2, "gone": 3, "same": 3}


def test_another_kind_of_machine_or_an_empty_base_is_refused(seeded):
    other = seeded(2)
    other.data["machine"]["gpu"] = "Tesla T4"
    with pytest.raises(BadInput, match="gpu: NVIDIA H100 and Tesla T4"):
        verdicts(seeded(1), other)
    with pytest.raises(BadInput, match="no verified time"):
        verdicts(seeded(3, sizes=0), seeded(1))


def test_an_unfinished_run_or_one_that_failed_its_own_checks_is_refused(seeded):
    unfinished, unsound = seeded(2), seeded(3)
    unfinished.data["complete"] = False
    unsound.data["hosts"]["h1"]["checks"] = [{"passed": False}]
    for new, cause in ((unfinished, "unfinished"), (unsound, "failed a check")):
        with pytest.raises(BadInput, match=cause):
            verdicts(seeded(1), new)


@pytest.mark.parametrize(("factor", "verdict"), [(1.1, "undecided"), (2.9, "slower")])
def test_one_process_settles_only_a_gross_slowdown(new_maker, factor, verdict):
    base, new = new_maker("base", scatter=0.01), new_maker("new", scatter=0.01)
    base.add("one", [base.point("cuda", 1)])
    new.add("one", [new.point("cuda", factor)])
    assert verdicts(base, new) == {verdict: 1}


def test_make_compare_exits_0_1_or_2(seeded, tmp_path):
    def status(new):
        command = ["make", "-C", ROOT, "compare", f"BASE={seeded(1).write()}", f"NEW={new}"]
        environment = os.environ | {"MAKEFLAGS": ""}
        return subprocess.run(command, capture_output=True, env=environment).returncode

    news = seeded(2).write(), seeded(3, cuda_times(1.1)).write(), tmp_path / "absent"
    assert list(map(status, news)) == [0, 1, 2]


def test_the_summary_is_short_and_names_the_commits_and_a_new_driver(seeded, capsys):
    base, new = seeded(1, sizes=30), seeded(2, cuda_times(1.2), sizes=30)
    new.data["build"]["commit"], new.data["machine"]["driver"] = "def", "581"
    assert main(["compare", str(base.write()), str(new.write())]) == 1
    summary = (new.folder / "compare/compare.md").read_text()
    assert summary in capsys.readouterr().out and len(summary.splitlines()) <= 22
    for words in ("Commit def against abc", "driver 580 to 581", "smallest slowdown"):
        assert words in summary
    data = json.loads((new.folder / "compare/compare.json").read_text())
    assert (data["status"], data["points"][0]["verdict"]) == ("failed", "slower")


def test_undecided_has_its_own_status_in_any_terminal(new_maker):
    base, new = new_maker("base", scatter=0.01), new_maker("new", scatter=0.01)
    base.add("a→b", [base.point("cuda", 1)])
    new.add("a→b", [new.point("cuda", 1.1)])
    odd = {"PYTHONIOENCODING": "latin-1", "MPLBACKEND": "module://matplotlib_inline.absent"}
    command = [ROOT / "ci/compare.sh", base.write(), new.write()]
    assert subprocess.run(command, capture_output=True, env=os.environ | odd).returncode == 3


def test_a_drift_is_flagged_though_every_step_passes(seeded, tmp_path):
    runs = [seeded(step, cuda_times(1.02**step), sizes=1).write() for step in range(8)]
    for base, new in zip(runs, runs[1:], strict=False):
        assert main(["compare", str(base), str(new), "--history", str(tmp_path / "steps")]) == 0
    (drift,) = history.drifts(history.load(tmp_path / "steps"))
    assert drift.name == "size/points 1/cuda/resident"
    assert "Slow drift" in (runs[-1] / "compare/compare.md").read_text()
    assert main(["report", str(runs[-1]), "--history", str(tmp_path / "steps")]) == 0
    assert "Slow drift: size" in (runs[-1] / "report/report.md").read_text()


@pytest.mark.parametrize(("ratio", "drifts"), [(1.02, 1), (1.2, 0), (None, 0)])
def test_only_an_allowed_slowdown_or_another_input_starts_a_series_anew(ratio, drifts):
    points = [
        {"name": "a", "new_ms": 1.02**at, "tolerance": 0.05, "ratio": ratio, "verdict": verdict}
        for at, verdict in enumerate(["same"] * 6 + ["allowed", "same"])
    ]
    steps = [history.Step(at, {"new_commit": "abc"}, point) for at, point in enumerate(points)]
    assert len(history.drifts({"a": steps})) == drifts


@pytest.mark.parametrize("obstacle", ["compare.md", "00001-damaged.json"])
def test_a_refused_comparison_adds_no_step(seeded, tmp_path, obstacle):
    run, folder = str(seeded(1, sizes=1).write()), tmp_path / "out"
    folder.mkdir()
    (folder / obstacle).write_text("mine")
    assert main(["compare", run, run, "-o", str(folder), "--history", str(folder)]) == 2
    assert [file.name for file in folder.iterdir()] == [obstacle]


def test_a_comparison_and_a_report_share_a_folder(seeded, tmp_path):
    run, folder = str(seeded(1, sizes=1).write()), tmp_path / "out"
    assert main(["report", run, "-o", str(folder)]) == 0
    for command in (["compare", run, run], ["report", run], ["compare", run, run]):
        assert main([*command, "-o", str(folder)]) == 0
        assert (folder / "report.md").exists() and (folder / "compare.md").exists()


def shares(converged, accurate):
    return {"converged_share": converged, "accurate_share": accurate}


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (shares(0, 0), shares(1, 0), "less accurate"),
        (shares(1, 1), shares(0, 1), "less accurate"),
        (shares(1, 0), shares(0, 0), "same"),
        (shares(0, 0), shares(0, 1), "same"),
        (shares(0, 0), shares(1, 1), "same"),
        ({"fa_per_million": 0.04}, {"fa_per_million": 0.12}, "less accurate"),
        ({"false_targets": 4}, {"false_targets": 12}, "less accurate"),
        ({"false_targets": 40}, {"false_targets": 43}, "same"),
        ({"error_m": 0.6}, {"error_m": None}, "less accurate"),
        ({"error_m": 0.6}, {}, "same"),
        ({"error_m": None}, {"error_m": None}, "same"),
    ],
)
def test_each_kind_of_accuracy_is_judged(seeded, before, after, verdict):
    base, new = seeded(1, sizes=1), seeded(2, sizes=1)
    for maker, accuracy in ((base, before), (new, after)):
        for point in maker.records[0]["points"]:
            point["accuracy"] = accuracy
    assert verdicts(base, new) == {verdict: 2}


@pytest.mark.parametrize(
    ("factor", "verdict"), [(0.5, "undecided"), (1, "undecided"), (2, "slower")]
)
def test_a_busy_base_clears_nothing(seeded, factor, verdict):
    base = seeded(1, sizes=1)
    base.records[0]["points"][0]["busy"] = True
    assert verdicts(base, seeded(2, cuda_times(factor), sizes=1)) == {verdict: 1, "same": 1}
    assert verdicts(base, base) == {"same": 2}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"complete": False}, "base run is unfinished"), ({"shard": {"index": 0, "count": 2}}, "0/2")],
)
def test_a_part_of_a_run_is_no_base_for_a_whole_one(seeded, changes, cause):
    base = seeded(1)
    base.data |= changes
    with pytest.raises(BadInput, match=cause):
        verdicts(base, seeded(2))


NAMES = ["a/points 1/cpu", "a/points 1,000/cpu", "a/width 7/cpu", "a/width 7, packed/cpu", "b&c/x"]


@pytest.mark.parametrize(
    ("allowed", "places"),
    [
        ("a/points 1,000/cpu", [1]),
        ("a/points 1,000,000/cpu", []),
        ("absent, a/width 7, packed,a/points 1,", [0, 3]),
        ("a/width 7,b*", [2, 4]),
        (r"b\&c", [4]),
    ],
)
def test_an_allowed_name_may_hold_commas(allowed, places):
    assert Rules(allowed=(allowed,)).allowed_of(NAMES) == {NAMES[at] for at in places}


@pytest.mark.parametrize(
    ("base_hosts", "new_hosts", "expected"),
    [("12", "21", {"undecided": 2}), ("11", "12", {"slower": 1, "undecided": 1})],
)
def test_each_point_is_judged_by_its_own_hosts(new_maker, base_hosts, new_hosts, expected):
    def run(name, hosts, ms):
        maker = new_maker(name, repeats=9, scatter=0.005)
        for size, host in enumerate(hosts):
            maker.add("size", [maker.point("cuda", ms)], points=size)
            maker.records[-1]["host"] = f"h{host}"
            maker.data["hosts"][f"h{host}"] = {"checks": []}
        return maker

    assert verdicts(run("base", base_hosts, 1), run("new", new_hosts, 1.06)) == expected


def test_a_library_that_changes_in_one_plugin_is_named(seeded, capsys):
    base, new = seeded(1, sizes=1), seeded(2, sizes=1)
    for maker, versions in ((base, "111"), (new, "211")):
        plugins = zip("abc", versions, strict=True)
        maker.data["plugins"] = {name: {"versions": {"numpy": each}} for name, each in plugins}
    assert main(["compare", str(base.write()), str(new.write())]) == 0
    assert "numpy 1 to 1 (2 in plug-in a)" in capsys.readouterr().out
