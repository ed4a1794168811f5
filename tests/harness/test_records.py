import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from plots.records import load_run

COMPARE = Path("/usr/share/benchmark/compare.py")


def samples(point):
    return [sample for repeat in point["repeats"] for sample in repeat["samples_ms"]]


def test_every_scope_is_sampled_verified_and_traceable(voxpix, sweep_file, run):
    scopes = ["resident", "resident_cold", "end_to_end", "paced", "first_call"]
    sampling = {"repeats": 2, "paced_frames": 3, "first_calls": 1, "max_samples": 12}
    path = sweep_file({"scopes": scopes, "utilisation": "paced"}, sampling=sampling)
    assert voxpix("sweep", path, "-o", run.folder).returncode == 0

    points = run.points("scope")
    assert [len(points[scope]["repeats"]) for scope in scopes] == [2, 2, 2, 2, 1]
    assert [len(samples(points[scope])) for scope in scopes[3:]] == [3, 1]
    assert points["paced"]["utilisation"]["cpu_cores"] < 0.5  # it sleeps between frames
    for point, row in zip(points.values(), run.rows, strict=True):
        assert point["median_ms"] == pytest.approx(statistics.median(samples(point)), rel=1e-5)
        assert (row["scope"], row["verified"]) == (point["scope"], "true")
        assert float(row["median_ms"]) == point["median_ms"]

    record, about = run.records[0], run.read("run.json")
    host = about["hosts"][record["host"]]
    assert about["complete"] and record["build"] == about["build"]["id"]
    assert all(about["build"]["libraries"].values())
    passed = {check["name"] for check in host["checks"] if check["passed"]}
    assert passed >= {"idle is caught", "one_wrong is caught", "cold is colder on the CPU"}

    point = points["resident"]
    rate = point["work"]["bytes"] / point["median_ms"] / 1e6
    share = rate / max(
        host["ceilings"]["cpu"][0][f"{kind}_gb_per_s"] for kind in ("copy", "update")
    )
    assert point["rates"]["gb_per_s"] == pytest.approx(rate, rel=1e-3)
    assert point["rates"]["memory_share"] == pytest.approx(share, rel=1e-3)

    for each, row in zip(load_run(run.folder).records[0].points, run.rows, strict=True):
        interval = [float(row[key]) if row[key] else None for key in ("low_ms", "high_ms")]
        assert interval == pytest.approx([each.time.low, each.time.high], rel=1e-4)
        assert (
            row["commit"] == about["build"]["commit"] and about["machine"]["cpu"] in row["machine"]
        )


@pytest.mark.skipif(not COMPARE.exists(), reason="Google Benchmark's compare.py is missing")
def test_google_benchmarks_tool_pairs_every_right_point(voxpix, sweep_file, tmp_path):
    path = sweep_file({"variants": ["sound", "idle", "best_at_256"], "blocks": "best"})
    for repeats in "12":
        voxpix("sweep", path, "-o", tmp_path / repeats, "--repeats", repeats, "--budget", 0.02)
    files = [tmp_path / f"{repeats}/benchmark.json" for repeats in "12"]
    subprocess.run(
        [sys.executable, COMPARE, "-d", tmp_path / "d", "benchmarks", *files], check=True
    )
    *paired, _mean = json.loads((tmp_path / "d").read_text())
    names = ["one/sound/resident", "one/best_at_256/resident/block:best"]
    assert [each["name"] for each in paired] == names
    assert all(each["measurements"][0]["real_time"] > 100 for each in paired)


def test_an_energy_window_that_is_too_short_is_refused(refused, sweep_file):
    assert "5 seconds" in refused("sweep", sweep_file({"sampling": {"energy_s": 1}}), "--dry-run")


def test_a_folder_of_images_and_masks_with_a_suffix_are_taken(voxpix, sweep_file, run, tmp_path):
    for name, targets in (("a_1", 1), ("a_10", 2)):
        frame = Image.new("L", (64, 64))
        for target in range(targets):
            frame.paste(255, (10 + 30 * target, 20, 13 + 30 * target, 23))
        for file in (tmp_path / f"frames/{name}.png", tmp_path / f"masks/{name}_pixels0.png"):
            file.parent.mkdir(exist_ok=True)
            frame.save(file)
    infrared = {"problem": "lcm", "variants": "cpu", "axes": {"images": "frames", "masks": "masks"}}
    edges = {"name": "two", "problem": "edge", "variants": "cpu", "axes": {"image": "frames"}}
    assert voxpix("sweep", sweep_file(infrared, edges), "-o", run.folder).returncode == 0
    first, *images = run.records
    assert first["points"][0]["accuracy"]["true_targets"] == 3
    assert [each["axes"]["image"] for each in images] == ["frames/a_1.png", "frames/a_10.png"]
    (tmp_path / "masks/a_1_pixels0.png").unlink()
    done = voxpix("sweep", sweep_file(infrared), "-o", tmp_path / "again")
    assert done.returncode == 2 and "no mask's name begins with a_1" in done.stderr


def test_a_fault_costs_only_its_own_point(voxpix, sweep_file, run):
    expected = {
        "sound": "verified",
        "idle": "wrong",
        "one_wrong": "wrong",
        "crash": "crashed",
        "hang": "timed_out",
        "hog": "out_of_memory",
        "cuda_error": "error",
    }
    hanging = {"variants": list(expected), "sampling": {"timeout_s": 2, "repeats": 2}}
    first_call = {"name": "two", "variants": ["crash", "idle"], "scopes": "first_call"}
    done = voxpix("sweep", sweep_file(hanging, first_call), "-o", run.folder)
    assert done.returncode == 1
    assert "one, one_wrong, resident: wrong: wrong nodes: 1\n" in done.stderr
    assert {name: point["status"] for name, point in run.points("variant").items()} == expected
    assert len(run.points("variant")["sound"]["repeats"]) == 2
    assert [point["status"] for point in run.records[1]["points"]] == ["wrong", "crashed"]
    assert [row["variant"] for row in run.rows if row["verified"] == "true"] == ["sound"]


def test_the_best_block_is_reported_from_fresh_samples(voxpix, sweep_file, run):
    path = sweep_file({"variants": "best_at_256", "blocks": ["best", 64]})
    assert voxpix("sweep", path, "-o", run.folder, "--repeats", 2).returncode == 0
    best, declined = run.records[0]["points"]
    assert (best["block_choice"], best["block"], len(best["repeats"])) == ("best", 256, 2)
    assert [tried["block"] for tried in best["picked_from"]] == [128, 256, 512]
    assert declined["status"] == "skipped"


def test_rules_leave_points_out_with_their_reason(voxpix, sweep_file, run):
    rules = [
        {"variants": "crash", "reason": "it would"},
        {"scopes": "end_to_end", "above_size": 8, "reason": "slow"},
    ]
    case = {"variants": ["sound", "crash"], "scopes": ["resident", "end_to_end"]}
    path = sweep_file(case | {"axes": {"nodes": [8, 9]}, "leave_out": rules})
    assert voxpix("sweep", path, "-o", run.folder).returncode == 0
    assert [[point.get("reason") for point in record["points"]] for record in run.records] == [
        [None, None, "it would", "it would"],
        [None, "slow", "it would", "it would"],
    ]
    assert [row["axes"] for row in run.rows] == ["nodes=8", "nodes=8", "nodes=9"]


def test_the_nearest_sampling_wins_and_names_stay_text(voxpix, sweep_file, run):
    names = ['=1+1, "50%_a&b"', "../../up"]
    sweep_file({"name": names[0]}, name="part.json", sampling={"seed": 2})
    include = {"file": "part.json", "sampling": {"seed": 3, "max_samples": 7}}
    path = sweep_file({"name": names[1]}, include=include, sampling={"seed": 4, "budget_s": 0.05})
    assert voxpix("sweep", path, "-o", run.folder).returncode == 0
    keys = ("seed", "max_samples", "budget_s")
    used = [[record["sampling"][key] for key in keys] for record in run.records]
    assert used == [[2, 7, 0.05], [4, 200, 0.05]]
    assert [record["case"] for record in run.records] == names
    assert [row["case"] for row in run.rows] == ["'" + names[0], names[1]]

    # Verdicts join the summary's GPU rows, by problem and variant.
    for record, variant in zip(run.records, ["race", "leak"], strict=True):
        record["points"][0] |= {"processor": "gpu", "variant": variant}
        (run.folder / f"records/{record['id']}.json").write_text(json.dumps(record))
    verdicts = [{"problem": "canary", "variant": "race", "verdict": "findings"}]
    document = {"format": "voxpix-sanitizer", "version": 1, "variants": verdicts}
    (run.folder / "sanitizer.json").write_text(json.dumps(document))
    voxpix("summarise", run.folder)
    assert [row["sanitizer"] for row in run.rows] == ["findings", "not_run"]


def test_a_time_that_the_sanitizer_objects_to_is_not_verified_in_the_summary(
    voxpix, sweep_file, run
):
    voxpix("sweep", sweep_file({}), "-o", run.folder)
    (record,) = run.records
    record["points"][0]["processor"] = "gpu"
    (run.folder / f"records/{record['id']}.json").write_text(json.dumps(record))
    for verdict, verified in (("theirs", "true"), ("failed", "false")):
        variants = [{"problem": "canary", "variant": "sound", "verdict": verdict}]
        verdicts = {"format": "voxpix-sanitizer", "version": 1, "variants": variants}
        (run.folder / "sanitizer.json").write_text(json.dumps(verdicts))
        voxpix("summarise", run.folder)
        assert [row["verified"] for row in run.rows] == [verified]


@pytest.mark.parametrize(
    ("twins", "real", "baseline"),
    [
        ("short", "street", "skipped"),
        ("short", "koide", "verified"),
        ("whole", "street", "verified"),
    ],
)
def test_a_short_twin_drops_its_baselines_only_if_its_case_had_data(
    voxpix, sweep_file, run, tmp_path, monkeypatch, twins, real, baseline
):
    monkeypatch.setenv("VOXPIX_DATA", str(tmp_path))
    add = {"problem": "add", "variants": ["cpu", "pcl"], "threads": 1}
    path = sweep_file(
        add | {"name": "scan", "axes": {"input": real}},
        add | {"name": "scan-generated", "axes": {"points": 100}},
        twins=twins,
        sampling={"budget_s": 0.001},
    )
    assert voxpix("sweep", path, "-o", run.folder).returncode == 0
    statuses = {point["variant"]: point["status"] for point in run.records[1]["points"]}
    assert statuses == {"cpu": "verified", "pcl": baseline}
