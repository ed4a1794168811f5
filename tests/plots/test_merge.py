"""What merging refuses. tests/ops/test_slurm.py merges real shards."""

import pytest

from plots.__main__ import main
from plots.records import load_run


@pytest.fixture
def shards(new_maker):
    makers = [new_maker(f"shard{index}") for index in range(3)]
    for index, maker in enumerate(makers):
        for size in range(4):
            maker.add("size", [maker.point("cuda", 1 + index)], points=size)
        maker.data["shard"] = {"index": index, "count": 3}
        maker.data["hosts"] = {f"host{index}": maker.data["hosts"]["h1"]}
    return makers


def write(maker):
    folder, shard = maker.write(), maker.data["shard"]
    for index, record in enumerate(maker.records):
        if index % shard["count"] != shard["index"]:
            (folder / f"records/{record['id']}.json").unlink()
    return str(folder)


def merge(folders, output, program="true"):
    return main(["merge", *folders, "-o", str(output), "--voxpix", program])


def test_records_hosts_and_verdicts_are_united(shards, tmp_path):
    shards[1].verdicts = {("add", "cuda"): "clean"}
    assert merge(map(write, reversed(shards)), tmp_path / "merged") == 0
    run = load_run(tmp_path / "merged")
    assert [record.points[0].time.value for record in run.records] == [1, 2, 3, 1]
    assert {record.points[0].sanitizer for record in run.records} == {"clean"}
    assert sorted(run.data["hosts"]) == ["host0", "host1", "host2"]


def test_a_failed_check_survives_another_shard_on_the_same_machine(shards, tmp_path):
    for shard, passed in zip(shards, (True, False, True), strict=True):
        shard.data["hosts"] = {"node": {"checks": [{"passed": passed}]}}
    assert merge(map(write, shards), tmp_path / "merged") == 0
    assert not load_run(tmp_path / "merged").passed_its_checks


def change_a_file(shards):
    for index, shard in enumerate(shards):
        shard.records[index]["input"]["files"] = {"a.png": f"version {index}"}


def sanitize_two(shards):
    shards[0].verdicts = shards[1].verdicts = {("add", "cuda"): "clean"}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda shards: shards.pop(1), "shards are missing: 1/3"),
        (lambda shards: shards.append(shards[2]), "are both shard 2/3"),
        (lambda shards: shards[1].data["build"].update(id="b2"), "different builds"),
        (lambda shards: shards[1].data["machine"].update(gpu="T4"), "different kinds of machine"),
        (lambda shards: shards[1].data["shard"].update(count=2), "different numbers of shards"),
        (
            lambda shards: shards[1].data.update(sweep={"id": "s2", "inputs": []}),
            "different sweeps",
        ),
        (lambda shards: shards[1].data.update(complete=False), "shard1 is unfinished"),
        (lambda shards: shards[1].data.update(plugins={"mine": {}}), "different plug-ins"),
        (sanitize_two, "each have a sanitizer.json"),
        (change_a_file, "different versions of a.png"),
    ],
)
def test_shards_that_do_not_fit_are_refused(shards, tmp_path, capsys, fault, message):
    fault(shards)
    assert merge(map(write, shards), tmp_path / "merged") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "merged").exists()


def test_a_lost_record_is_a_gap(shards, tmp_path, capsys):
    folders = list(map(write, shards))
    (shards[0].folder / "records/input-3.json").unlink()
    assert merge(folders, tmp_path / "merged") == 2
    assert "input-3.json" in capsys.readouterr().err


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(shards, tmp_path):
    folders = list(map(write, shards))
    before = sorted(tmp_path.rglob("*"))
    assert merge(folders, shards[0].folder) == 2
    assert merge(folders, tmp_path / "merged", program="false") == 2
    assert sorted(tmp_path.rglob("*")) == before
