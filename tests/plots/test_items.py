"""Checking the paper one item at a time, and reproduction.md."""

import json
import shutil
from dataclasses import replace

import pytest

from plots import identical
from plots.__main__ import main
from plots.machines import REFERENCES, papers_run
from plots.paper.claims import judge_claims
from plots.paper.items import item_named, items
from plots.paper.reproduction import Comparison
from plots.records import load_run


@pytest.fixture(scope="module")
def paper():
    return papers_run()


def run_of(item, folder):
    """The paper's run, as if only this item's cases had been measured."""
    run = papers_run().only(item.cases)
    ids = [record.id for record in run.records]
    (folder / "records").mkdir()
    for name in ids:
        shutil.copy(run.folder / f"records/{name}.json", folder / "records")
    sweep = run.data["sweep"] | {"inputs": ids}
    (folder / "run.json").write_text(json.dumps(run.data | {"sweep": sweep}))
    return str(folder)


def test_each_claim_needs_only_its_own_cases(paper):
    whole = judge_claims(paper)
    for item in (item for item in items() if item.kind == "claim"):
        alone = judge_claims(paper.only(item.cases), is_partial=True)
        assert alone[item.number - 1] == whole[item.number - 1]


@pytest.mark.parametrize(
    ("name", "file"), [("figure-4", "png"), ("table-7", "md"), ("claim-1", "md")]
)
def test_an_item_is_made_alone_beside_the_papers(tmp_path, capsys, name, file):
    assert main(["paper", run_of(item_named(name), tmp_path), "--item", name]) == 0
    assert (tmp_path / name / f"{name}.{file}").exists()
    assert file == "png" or "The paper's" in capsys.readouterr().out
    assert "## What must be identical" in (tmp_path / "reproduction.md").read_text()


def test_an_items_cases_are_printed_and_an_unknown_one_lists_the_choices(capsys, monkeypatch):
    monkeypatch.setenv("VOXPIX_DATA", "absent")
    assert main(["cases", "table-7"]) == main(["cases", "claim-1"]) == 0
    assert capsys.readouterr().out.splitlines()[1::2] == [
        "--case=ndt-trust",
        "--case=ndt-pair,ndt-pair-generated --variant=pcl --scope=end_to_end",
    ]
    assert main(["cases", "figure-70"]) == 2
    assert "claim-1 to claim-13" in capsys.readouterr().err


def test_a_value_far_from_the_papers_does_not_agree_by_its_verdict_alone(paper):
    (record,) = paper.cases["ndt-pair"]
    slow = [replace(p, repeats=[[2.5 * ms for ms in r] for r in p.repeats]) for p in record.points]
    data = record.data | {"sampling": record.data["sampling"] | {"budget_s": 0.01}}
    yours = replace(paper, records=[replace(record, points=slow, data=data)])
    assert "| NO | shortened: fewer samples | does not" in Comparison(yours, paper, []).markdown()
    assert "| NO |" not in Comparison(paper, paper, []).markdown()


def test_a_machine_without_a_gpu_has_the_h100s_hashes_outputs_and_accuracies():
    yours, h100 = (load_run(REFERENCES / name) for name in ("epyc", "h100"))
    found = identical.agreement(yours, [h100])
    assert all(found.compared[kind] > 20 and not found.differing[kind] for kind in identical.KINDS)
    for point in yours.cases["edge-4k"][0].points:
        point.data["output"] = "another"
    assert identical.agreement(yours, [h100]).differing["Digests of exact outputs"]


@pytest.mark.parametrize("change", [{"status": "wrong"}, {"data": {"output": "x", "accuracy": {}}}])
def test_one_bad_output_among_a_variants_points_is_not_identical(change):
    known = load_run(REFERENCES / "epyc").only(["edge-4k"])
    record = known.records[0]
    bad = next(p for p in record.points if p.series.variant == "cpu" and p.counts)
    points = [replace(point, **change) if point is bad else point for point in record.points]
    yours = replace(known, records=[replace(record, points=points)])
    (line,) = identical.agreement(yours, [known]).differing["Digests of exact outputs"]
    assert bad.path in line


@pytest.mark.parametrize(("name", "panels"), [("figure-1", 2), ("figure-5", 1), ("figure-6", 1)])
def test_a_panel_without_a_verified_result_says_so(name, panels):
    item = item_named(name)
    run = papers_run().only(item.cases)
    first = run.cases[item.cases[0]][0]
    others = [record for record in run.records if record.case != first.case]
    wrong = replace(first, points=[replace(point, status="wrong") for point in first.points])
    for records in ([wrong, *others], [replace(first, points=[]), *others]):
        figure = item.figure(replace(run, records=records))
        words = [text.get_text() for axes in figure.axes for text in axes.texts]
        assert words.count("not measured") == panels


def test_reproduction_md_is_written_though_an_item_lacks_its_cases(tmp_path, capsys):
    assert main(["paper", run_of(item_named("claim-1"), tmp_path), "--item", "table-7"]) == 2
    assert "no case ndt-trust" in capsys.readouterr().err
    assert (tmp_path / "reproduction.md").exists()
