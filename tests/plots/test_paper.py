import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest

from plots.__main__ import main
from plots.machines import REFERENCES, papers_run
from plots.paper.build import generated_text
from plots.paper.claims import SOURCE, judge_claims, verdict_on
from plots.paper.ladder import factors
from plots.paper.macros import facts, macros
from plots.paper.values import MissingKey, NotMeasured, evaluate
from plots.records import load_run
from plots.stats import Estimate

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is missing")


@pytest.fixture
def run(maker):
    for size in (1, 10):
        wrong = maker.point("opencv", 7) | {"status": "wrong", "reason": "planted"}
        cpu = maker.point("cpu", 6 * size, accuracy={"error_m": 0.5})
        maker.add("sizes", [maker.point("cuda", 2), cpu, wrong], side=size)
    return maker.load()


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("sizes cpu resident side=10 / sizes cuda resident side=10", 30),
        ("min sizes cpu resident / sizes cuda resident", 3),
        ("sizes cpu resident side=1 error_m * 1000", 500),
        ("sizes opencv|cuda resident side=1 us", 2000),
        ("sizes cpu|cuda resident side=1", 6),
        ("sizes opencv,cpu,cuda resident side=1", 2),
        ("median sizes cpu resident", 33),
        ("sizes opencv resident side=1 unverified_ms", 7),
    ],
)
def test_an_expression_has_its_value(run, expression, value):
    assert evaluate(run, expression).value == pytest.approx(value, rel=0.02)


def test_a_wrong_result_gives_no_time(run):
    with pytest.raises(NotMeasured, match="planted"):
        evaluate(run, "sizes opencv resident side=1")


@pytest.mark.parametrize(
    "term",
    [
        "size cpu resident side=1",
        "sizes gpu resident side=1",
        "sizes cpu resident side=2",
        "sizes cpu resident side=1 eror_m",
        "sizes cpu resident",
        "sizes opencv resident side=1 / sizes gpu resident side=1",
    ],
)
def test_a_missing_key_fails_the_build(run, term):
    with pytest.raises(MissingKey):
        macros(run, rf"\val{{{term}}}", [])


def test_the_paper_names_each_variant_that_the_sanitizer_did_not_clear(maker):
    maker.add("sizes", [maker.point("cuda", 2)], side=1)
    verdicts = {"cuda": "incomplete", "thrust": "timed_out", "npp": "theirs", "tile": "clean"}
    maker.verdicts = {("edge", variant): verdict for variant, verdict in verdicts.items()}
    assert facts(maker.load(), [])["caveats"] == (
        "The times of cuda on edge are shown, though a tool of the sanitizer did not finish on it. "
        "The times of thrust on edge are withheld as unclean."
    )


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (2.0, 2.9, "does not hold"),
        (2.9, 3.1, "inconclusive"),
        (3.1, 9.9, "holds"),
        (9.9, 10.1, "holds"),
        (10.1, 12, "exceeded"),
        (2.0, 12, "inconclusive"),
    ],
)
def test_a_verdict_follows_the_whole_interval(low, high, verdict):
    test = {"least": 4, "most": 8, "tolerance": 0.25, "better": "higher"}
    assert verdict_on(Estimate((low + high) / 2, low, high), test) == verdict


def test_no_interval_and_one_that_spans_the_range_settle_nothing():
    test = {"least": 4, "most": 8}
    assert verdict_on(Estimate(5), test) == verdict_on(Estimate(2, 1, 9), test) == "inconclusive"
    assert verdict_on(Estimate(10, 9, 11), test) == "does not hold"


def test_an_interval_comes_from_the_times_and_not_from_one_reading(new_maker):
    maker = new_maker("run", scatter=0.1)
    for seed, load in enumerate((60, 61, 62)):
        point = maker.point("cuda", 2, accuracy={"found": 7}, utilisation={"gpu_percent": load})
        maker.add("load", [point], seed=seed)
    run = maker.load()
    time, rate = (evaluate(run, f"load cuda resident seed=0 {key}") for key in ("ms", "gb_per_s"))
    assert rate.high / rate.value == pytest.approx(time.value / time.low) and time.low < time.high
    assert evaluate(run, "load cuda resident seed=0 found * 2") == Estimate(14, 14, 14)
    assert evaluate(run, "load cuda resident seed=0 gpu_percent") == Estimate(60)
    assert 58 < evaluate(run, "median load cuda resident gpu_percent").low < 60


def test_the_steps_multiply_to_the_whole_speed_up():
    *steps, whole, fair, _, _ = (
        [float(cell.split()[0].replace(",", "")) for cell in row[1:]]
        for row in factors(papers_run()).rows
    )
    assert [math.prod(job) for job in zip(*steps, strict=True)] == pytest.approx(whole, rel=0.02)
    assert [math.prod(job) for job in zip(*steps[3:5], strict=True)] == pytest.approx(
        fair, rel=0.02
    )


def test_the_committed_numbers_are_those_of_the_committed_records():
    committed = {file.name: file.read_bytes() for file in SOURCE.glob("generated/*.tex")}
    assert committed == generated_text(papers_run()), "run `make paper`"


@pytest.fixture
def without_a_gpu(tmp_path):
    """A run of today's quick sweep."""
    return Path(shutil.copytree(REFERENCES / "epyc", tmp_path / "run"))


def measured_parts(folder):
    parts = (part for claim in judge_claims(load_run(folder)) for part in claim.parts)
    return [part.label for part in parts if part.verdict != "not measured"]


def test_without_a_gpu_only_the_parts_about_the_cpu_get_a_verdict(without_a_gpu):
    assert measured_parts(without_a_gpu) == ["1a", "1b", "3a", "3d", "6a", "6b", "8c", "10a", "10b"]


def test_a_run_that_failed_its_own_checks_gets_no_verdict(without_a_gpu):
    file = without_a_gpu / "run.json"
    data = json.loads(file.read_text())
    next(iter(data["hosts"].values()))["checks"][0]["passed"] = False
    file.write_text(json.dumps(data))
    assert measured_parts(without_a_gpu) == []
    numbers = generated_text(load_run(without_a_gpu))["numbers.tex"]
    assert rb"{when trusted}{\no}" in numbers


@needs_latex
def test_without_a_gpu_the_paper_has_no_gaps_and_the_same_bytes_each_time(without_a_gpu, capsys):
    paper = without_a_gpu / "paper/paper.pdf"
    assert main(["paper", str(without_a_gpu)]) == 0
    first = paper.read_bytes()
    assert main(["paper", str(without_a_gpu)]) == 0
    assert paper.read_bytes() == first
    assert "does not hold; in the paper: does not hold" in capsys.readouterr().out
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", paper, "-"], text=True)
        assert text.count("\f") <= 12
        text = " ".join(text.split())
        assert "This run has no GPU" in text and "[not measured]" not in text


def test_without_latex_the_verdicts_are_still_printed(without_a_gpu, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["paper", str(without_a_gpu), "--optional"]) == 0
    printed = capsys.readouterr().out
    assert "pdflatex is missing" in printed and "10a. The speed-up" in printed
