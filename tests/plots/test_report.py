import json
import re
import shlex
from pathlib import Path

import pytest

from plots.__main__ import main
from plots.figures import sheets
from plots.machines import named, reference_runs
from plots.questions import ask, costs, speed, sweeps
from plots.readme import BEGIN, END, with_headline
from plots.records import load_run
from plots.report import render

ROOT = Path(__file__).resolve().parents[2]
REFERENCES = ROOT / "results/reference"


@pytest.fixture
def sweep(maker):
    for size in (1, 10, 100):
        error = {"accuracy": {"error_m": 0.01 * size}}
        points = [maker.point(name, size, **error) for name in ("cuda", "cpu", "brand_new")]
        maker.add("voxels", points, voxel=[size])
    return maker


def test_a_report_has_the_same_bytes_each_time_and_nothing_stale(sweep):
    report = sweep.write() / "report"

    def make():
        assert main(["report", str(sweep.folder)]) == 0
        return {file: file.read_bytes() for file in report.rglob("*.*")}

    first = make()
    assert main(["report", str(sweep.folder), "--figures", "png"]) == 0
    (report / "notes.md").write_bytes(b"mine")
    assert make() == first | {report / "notes.md": b"mine"}
    links = re.findall(r"\]\((.*?)\)", (report / "report.md").read_text())
    assert len(links) >= 2 and all((report / link).exists() for link in links)


def test_a_users_own_report_is_kept(sweep, capsys):
    mine = sweep.write() / "report/report.md"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert main(["report", str(sweep.folder)]) == 2
    assert "report.md: voxpix did not write it" in capsys.readouterr().err
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"


def test_a_new_variant_gets_a_series_and_a_wrong_point_leaves_a_gap(sweep):
    sweep.records[1]["points"][2] |= {"status": "wrong", "reason": "planted"}
    question = sweeps.other_axes([sweep.load()])
    (sheet,) = sheets(question)
    figure = sheet.draw("svg")
    colours = {row.source.variant: row.look.colour for row in question.rows}
    assert len(set(colours.values())) == 3

    def drawn(axes):
        (line,) = (line for line in axes.lines if line.get_color() == colours["brand_new"])
        return [f"{y:g}" for y in line.get_ydata()]

    time, error = figure.axes
    assert drawn(time) == ["1", "nan", "100"]
    assert drawn(error) == ["10", "100", "1000"]
    assert "Wrong: brand_new." in figure.texts[0].get_text()


def test_a_users_own_sweep_has_its_times_in_the_report(sweep):
    report = render([sweep.load()], None)["report.md"].decode()
    assert "a run of seeded.json" in report and "| voxel 100 | resident | cuda |" in report


def test_two_machines_share_a_table_and_no_speedup(new_maker, tmp_path):
    first, second = new_maker("first one"), new_maker("second")
    first.add("edge-4k", [first.point("cuda", 1), first.point("npp", 4)])
    second.add("edge-4k", [second.point("cuda", 2)])
    second.data["machine"]["gpu"] = "Tesla T4"
    both = shlex.join([str(first.write()), str(second.write())])
    assert main(["report", both]) == 2
    assert main(["report", both, "-o", str(tmp_path / "out")]) == 0
    table = (tmp_path / "out/tables/machines.csv").read_text()
    assert "Variant,H100,Tesla T4," in table and "edge-4k,resident,cuda,1,2," in table
    assert [row.value.value for row in speed.speedup([first.load(), second.load()]).rows] == [4]


def test_stages_add_up_to_the_median(maker):
    traced = {"fetch_kernel": 0.2, "upload": 0.1, "solve": 0.4, "mine": 0.1}
    maker.add("own", [maker.point("cuda", 1, "end_to_end", stages=traced)])
    found = {row.series: row.value.value for row in costs.stages([maker.load()]).rows}
    expected = {"Upload": 0.3, "Solve": 0.4, "Kernel mine": 0.1, costs.HOST: 0.2}
    assert found == pytest.approx(expected)


def test_the_reference_runs_answer_every_question_and_pass_no_ceiling():
    questions = {question.name: question for question in ask(named(reference_runs()))}
    assert all(question.panels for question in questions.values())
    assert max(row.value.value for row in questions["ceilings"].rows if row.value) < 110
    assert {row.source.machine[:4] for row in questions["energy"].rows} == {"H100", "H200"}


def test_a_run_is_checked_before_it_is_published(sweep, capsys):
    assert main(["check", str(REFERENCES / "h100")]) == 0
    sweep.records[0]["about"] = "from /home/someone/scans"
    assert main(["check", str(sweep.write())]) == 1
    printed = capsys.readouterr().out
    for fault in ("clean checkout", "lacks the headline cases", "sanitizer", "/home/someone"):
        assert fault in printed


def test_the_report_says_when_it_is_partial_or_not_to_be_trusted(sweep):
    sweep.data["complete"] = False
    sweep.data["hosts"]["h1"]["checks"] = [{"name": "cold", "passed": False, "detail": ""}]
    (sweep.write() / "records/input-2.json").unlink()
    report = render([load_run(sweep.folder)], None)["report.md"].decode()
    assert "unfinished: 2 of 3 inputs" in report and "Do not trust this run" in report


def edited(change):
    def damage(file):
        data = json.loads(file.read_text())
        change(data)
        file.write_text(json.dumps(data))

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "cannot read"),
        (lambda file: file.write_text('{"format": "voxpix-rec'), "is damaged"),
        (lambda file: file.write_text("[]"), "is not a voxpix-record file"),
        (edited(lambda data: data.update(version=3)), "has version 3"),
        (edited(lambda data: data.update(build="b2")), "another build"),
        (edited(lambda data: data.pop("label")), "lacks the key 'label'"),
        (edited(lambda data: data["points"][0].update(repeats=[])), "has no samples"),
        (edited(lambda data: data["points"][0].update(scope="warp")), "unknown scope or role"),
    ],
)
def test_a_bad_record_gets_one_line_that_names_it(sweep, capsys, damage, message):
    damage(sweep.write() / "records/input-1.json")
    assert main(["report", str(sweep.folder)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and "input-1.json" in line


def test_only_the_text_between_the_readmes_markers_changes(maker, tmp_path):
    points = [maker.point("cpu", 2, "end_to_end"), maker.point("opencv", 9, "end_to_end")]
    maker.add("canny-4k", points)
    readme = tmp_path / "README.md"
    readme.write_text(f"before\n{BEGIN}stale\n{END}after\n")
    assert main(["report", str(maker.write()), "--readme", str(readme)]) == 0
    updated = readme.read_text()
    assert updated.startswith(f"before\n{BEGIN}") and updated.endswith(f"{END}after\n")
    assert "| 2.00 | 9.00, OpenCV |" in updated and "stale" not in updated


@pytest.mark.parametrize("name", sorted(each.name for each in REFERENCES.iterdir()))
def test_the_committed_tables_are_those_of_the_committed_records(name):
    run, folder = load_run(REFERENCES / name), REFERENCES / name / "report"
    files = folder.glob("tables/*.md")
    committed = {str(file.relative_to(folder)): file.read_bytes() for file in files}
    fresh = {n: body for n, body in render([run], None).items() if Path(n).match("tables/*.md")}
    stale = [name for name in {*fresh, *committed} if fresh.get(name) != committed.get(name)]
    assert not stale, "run `make report`"


def test_the_readme_has_the_table_of_the_headline_run():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert with_headline(readme, load_run(REFERENCES / "h100")) == readme, "run `make report`"
