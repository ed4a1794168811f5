import csv
import io

import pytest

from plots.report import render


def tables(maker):
    """Each table's rows, as its CSV has them."""
    files = render([maker.load()], None)
    return {
        name.removeprefix("tables/").removesuffix(".csv"): list(
            csv.DictReader(io.StringIO(body.decode()))
        )
        for name, body in files.items()
        if name.endswith(".csv")
    }


def skipped(maker, variant, reason):
    return maker.point(variant, 1, status="skipped", reason=reason)


@pytest.fixture
def edge(maker):
    times = {"cuda": 0.02, "thrust": 0.1, "cpu": 2, "opencv": 7, "npp": 0.15}
    points = {variant: maker.point(variant, ms) for variant, ms in times.items()}
    maker.add("edge-4k", list(points.values()), problem="edge")
    maker.verdicts = {("edge", variant): "clean" for variant in ("cuda", "thrust", "npp")}
    return points


def test_the_headline_sets_a_gpu_against_a_gpu_and_a_cpu_against_a_cpu(maker, edge):
    edge["npp"]["exact"] = False
    assert [list(row.values())[2:] for row in tables(maker)["headline"]] == [
        ["cuda", "0.02", "npp", "0.15", "7.5", "Its time: its result is inexact"],
        ["cpu, 1 thread", "2", "opencv, 1 thread", "7", "3.5", ""],
    ]


def test_the_headline_leads_with_end_to_end_and_has_a_row_for_a_plugin(maker):
    points = [
        maker.point("cuda", 1),
        maker.point("cuda", 2, "end_to_end"),
        maker.point("mine", 4, "end_to_end", role="plugin", busy=True),
        maker.point("npp", 8, "end_to_end"),
    ]
    maker.add("edge-4k", points, problem="edge")
    rows = tables(maker)["headline"]
    assert [(row["Scope"], row["Variant"], row["Speed-up"]) for row in rows] == [
        ("end_to_end", "cuda", "4"),
        ("end_to_end", "mine", "2"),
        ("resident", "cuda", ""),
    ]
    assert "the machine was busy" in rows[1]["Notes"]


def test_version_1_is_shown_under_its_own_rule_and_our_baseline_as_ours(maker):
    maker.add("lcm-frame", [maker.point("cpu", 1), maker.point("opencv", 5)], problem="lcm")
    run = maker.load()
    report = render([run], None)["report.md"].decode()
    assert "verified under the older rule" in report and "written by us" in report
    run.data["version"] = 2
    assert "older rule" not in render([run], None)["report.md"].decode()


def test_a_wrong_peer_enters_no_ratio_and_is_listed(maker, edge):
    edge["npp"] |= {"status": "wrong", "reason": "41% of edges differ"}
    found = tables(maker)
    assert found["headline"][0]["Speed-up"] == ""
    (failed,) = found["failed"]
    assert list(failed.values())[2:6] == ["npp", "wrong", "41% of edges differ", "0.15"]


@pytest.mark.parametrize("fault", ["wrong", "crashed", "findings", "failed", "timed_out"])
def test_a_wrong_or_unclean_time_is_in_no_table(maker, edge, fault):
    edge["cuda"] |= maker.point("cuda", 0.01234)
    assert "0.01234" in str(tables(maker))
    if fault in ("wrong", "crashed"):
        edge["cuda"] |= {"status": fault, "reason": "planted"}
    else:
        maker.verdicts["edge", "cuda"] = fault
    found = tables(maker)
    assert "0.0123" not in str(found)
    assert found["our-variants"][0]["cuda"] == (
        fault if fault in ("wrong", "crashed") else "unclean"
    )
    assert found["headline"][0]["Speed-up"] == "1.5"
    assert found["targets"][0]["Verdict"] == ""


@pytest.mark.parametrize(
    ("verdict", "note"),
    [("theirs", "NVIDIA's code"), ("incomplete", "not checked"), ("no_sanitizer", "not checked")],
)
def test_a_time_without_a_clean_verdict_is_marked(maker, edge, verdict, note):
    maker.verdicts["edge", "cuda"] = verdict
    row = tables(maker)["headline"][0]
    assert row["Time"] == "0.02" and note in row["Notes"]


def test_absent_data_reads_not_measured_and_its_twin_follows(maker):
    maker.add("edge-4k", [skipped(maker, "cuda", "camera.png is absent")])
    maker.add("edge-4k-generated", [maker.point("cuda", 0.01)])
    found = tables(maker)
    real, twin = found["headline"]
    assert real["Time"] == "not measured" and "camera.png is absent" in real["Notes"]
    assert (twin["Case"], twin["Time"]) == ("edge-4k-generated", "0.01")
    assert [row["Verdict"] for row in found["targets"]][:2] == ["", "no verdict"]
    assert found["skipped"][0]["Reason"] == "camera.png is absent"


@pytest.mark.parametrize(
    ("cuda", "cpu", "gpu", "verdicts"),
    [
        (0.017, 2, "NVIDIA H100", ["missed", "missed"]),
        (0.016, 1.7, "NVIDIA H100", ["met", "met"]),
        (0.013, 0.6, "NVIDIA H100", ["aim met", "aim met"]),
        (0.013, 1.7, "Tesla T4", ["no verdict", "met"]),
    ],
)
def test_targets_are_judged(maker, edge, cuda, cpu, gpu, verdicts):
    edge["cuda"] |= maker.point("cuda", cuda)
    edge["cpu"] |= maker.point("cpu", cpu)
    maker.data["machine"]["gpu"] = gpu
    rows = [row for row in tables(maker)["targets"] if row["Scope"] == "resident"]
    assert [row["Verdict"] for row in rows] == verdicts


def test_the_crossover_is_found_on_each_row_of_crossed_axes(maker):
    for points in (1e6, 1e2, 1e4):
        for kind, launch in (("near", 0.03), ("far", 30)):
            times = [maker.point("cuda", launch), maker.point("cpu", points * 1e-5)]
            maker.add("size", times, points=points, kind=kind)
    rows = tables(maker)["crossovers-add"]
    assert [(row["Case"], row["Outcome"], row["Crossover"], row["Between"]) for row in rows] == [
        ("size (kind near)", "GPU faster above", "3000", "100 and 10,000"),
        ("size (kind far)", "CPU faster throughout", "", ""),
    ]


def test_the_best_block_is_reported_from_its_own_samples(maker):
    sizes = [(128, 1, "fixed"), (256, 2, "fixed"), (128, 1.5, "best")]
    maker.add("c", [maker.point("cuda", ms, block=b, block_choice=how) for b, ms, how in sizes])
    (row,) = tables(maker)["blocks-add"]
    assert [row[key] for key in ("128", "256", "Best", "Its time")] == ["1", "2", "128", "1.5"]


def test_inputs_that_share_a_label_show_how_they_differ(maker):
    for label, low in (("yard", 20), ("yard", 60), ("road", 20)):
        maker.add("own", [maker.point("cpu", 1)], label=label, image=f"{label}.png", low=low)
    labels = [record.label for record in maker.load().records]
    assert labels == ["yard; low 20", "yard; low 60", "road"]


def test_no_crossover_is_interpolated_from_a_zero_that_means_off(maker):
    for high, cpu in ((0, 0.5), (150, 2)):
        maker.add("own", [maker.point("cuda", 1), maker.point("cpu", cpu)], high=high)
    assert "crossovers-add" not in tables(maker)


def test_energy_is_shown_in_millijoules_and_only_for_a_time_that_counts(maker):
    energy = {"joules": 0.01, "joules_above_idle": 0.002, "idle_watts": 80, "frame_ms": 0.1}
    wrong = maker.point("thrust", 1, status="wrong", energy=energy)
    maker.add("own", [maker.point("cuda", 1, energy=energy), wrong])
    (row,) = tables(maker)["energy"]
    assert [row[key] for key in ("mJ", "mJ above idle", "Watts")] == ["10", "2", "100"]
