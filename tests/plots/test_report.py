import json
import re
from pathlib import Path

import pytest

from plots.__main__ import main
from plots.chart import Chart, style
from plots.readme import BEGIN, END, with_headline
from plots.records import load_run
from plots.report import exhibits, render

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
    assert len(links) == 2 and all((report / link).exists() for link in links)


def test_a_users_own_report_is_kept(sweep, capsys):
    mine = sweep.write() / "report/report.md"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert main(["report", str(sweep.folder)]) == 2
    assert "report.md: voxpix did not write it" in capsys.readouterr().err
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "mine"


def test_a_new_variant_gets_a_series_and_a_wrong_point_leaves_a_gap(sweep):
    sweep.records[1]["points"][2] |= {"status": "wrong", "reason": "planted"}
    run = sweep.load()
    (figure,) = (c.figure for c in exhibits(run, "plots.figures") if isinstance(c, Chart))
    colours = {p.series.variant: style(run, p.series)["color"] for p in run.records[0].points}
    assert len(set(colours.values())) == 3

    def drawn(axes):
        (line,) = (line for line in axes.lines if line.get_color() == colours["brand_new"])
        return [f"{y:g}" for y in line.get_ydata()]

    time, error = figure.axes
    assert drawn(time) == ["1", "nan", "100"]
    assert drawn(error) == ["0.01", "0.1", "1"]
    assert "Wrong: brand_new." in figure.texts[0].get_text()


def test_the_report_says_when_it_is_partial_or_not_to_be_trusted(sweep):
    sweep.data["complete"] = False
    sweep.data["hosts"]["h1"]["checks"] = [{"name": "cold", "passed": False, "detail": ""}]
    (sweep.write() / "records/input-2.json").unlink()
    report = render(load_run(sweep.folder), draw=False)["report.md"].decode()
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
    maker.add("canny-4k", [maker.point("cpu", 2), maker.point("opencv", 9)])
    readme = tmp_path / "README.md"
    readme.write_text(f"before\n{BEGIN}stale\n{END}after\n")
    assert main(["report", str(maker.write()), "--readme", str(readme)]) == 0
    updated = readme.read_text()
    assert updated.startswith(f"before\n{BEGIN}") and updated.endswith(f"{END}after\n")
    assert "| 4.50 |" in updated and "stale" not in updated


@pytest.mark.parametrize("name", ["h100", "h100-headline"])
def test_the_committed_tables_are_those_of_the_committed_records(name):
    run, folder = load_run(REFERENCES / name), REFERENCES / name / "report"
    files = folder.glob("tables/*.md")
    committed = {str(file.relative_to(folder)): file.read_bytes() for file in files}
    fresh = {n: body for n, body in render(run, draw=False).items() if Path(n).match("tables/*.md")}
    stale = [name for name in {*fresh, *committed} if fresh.get(name) != committed.get(name)]
    assert not stale, "run `make report`"


def test_the_readme_has_the_table_of_the_headline_run():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert with_headline(readme, load_run(REFERENCES / "h100-headline")) == readme, (
        "run `make report`"
    )
