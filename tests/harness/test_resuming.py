import json
import resource
import shutil
import signal
import subprocess
import time

import pytest

THREE_INPUTS = {"axes": {"nodes": [4, 5, 6]}}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def heed_ctrl_c():
    """A shell's background jobs, as the tests may be, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def measured(partial):
    return [point for point in partial["record"]["points"] if point["status"]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_every_finished_point(program, voxpix, refused, sweep_file, run, stop):
    paced = {"variants": "best_at_256", "blocks": "all", "scopes": "paced"}
    command = ["sweep", sweep_file(paced, sampling={"paced_frames": 4}), "-o", run.folder]
    with subprocess.Popen([program, *command], preexec_fn=heed_ctrl_c) as process:
        while process.poll() is None and not (run.folder / "partial.json").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        assert "another voxpix is writing there" in refused(*command)
        process.send_signal(stop)
        process.send_signal(signal.SIGCONT)
    assert process.returncode == -stop
    before = measured(run.read("partial.json"))
    assert before and not run.read("run.json")["complete"]

    assert voxpix(*command).returncode == 0
    after = run.points("block")
    assert all(after[point["block"]]["repeats"] == point["repeats"] for point in before)
    assert [row["verified"] for row in run.rows] == ["true"] * 3
    assert not (run.folder / "partial.json").exists()


def test_points_from_another_host_are_not_mixed_into_an_input(voxpix, sweep_file, run):
    command = ["sweep", sweep_file({}), "-o", run.folder]
    voxpix(*command)
    record = run.records[0] | {"host": "elsewhere"}
    partial = {"format": "voxpix-partial", "version": 1, "record": record}
    (run.folder / "partial.json").write_text(json.dumps(partial))
    shutil.rmtree(run.folder / "records")
    assert voxpix(*command).returncode == 0
    assert run.records[0]["host"] != "elsewhere"
    assert run.records[0]["points"] != record["points"]


def test_a_full_disk_loses_nothing(voxpix, refused, sweep_file, run):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    command = ["sweep", sweep_file(THREE_INPUTS), "-o", run.folder]
    assert "Inputs left: 2" in voxpix(*command, "--max-minutes", 0).stdout
    before = contents(run.folder)
    assert len(run.records) == 1 and not run.read("run.json")["complete"]

    assert "File too large" in refused(*command, preexec_fn=no_room, restore_signals=False)
    assert contents(run.folder) == before

    first = run.records[0]
    assert voxpix(*command).returncode == 0
    assert run.records[0] == first and len(run.records) == 3 and run.read("run.json")["complete"]


def test_a_shard_takes_its_inputs_and_no_other_run_overwrites_it(
    program, voxpix, refused, sweep_file, run, tmp_path
):
    whole = ["sweep", sweep_file(THREE_INPUTS), "-o", run.folder]
    command = [*whole, "--shard", "0/2"]
    assert voxpix(*command).returncode == 0
    assert [record["axes"]["nodes"] for record in run.records] == [4, 6]
    assert len(run.read("run.json")["sweep"]["inputs"]) == 3
    before = contents(run.folder)

    assert "another sweep, selection or shard" in refused(*whole)
    assert "another sweep, selection or shard" in refused(*command, "--repeats", 2)
    dry = [voxpix(*each, "--dry-run") for each in (whole, command)]
    assert [each.returncode for each in dry] == [1, 0] and "another sweep" in dry[0].stderr
    other_build = shutil.copy(program, tmp_path / "other")
    with other_build.open("ab") as file:
        file.write(b"\0")
    done = subprocess.run([other_build, *command], capture_output=True, text=True)
    assert done.returncode == 2 and "another build" in done.stderr
    assert voxpix(*command).returncode == 0
    assert contents(run.folder) == before

    about = run.read("run.json")
    about["machine"]["driver"] = "older"
    (run.folder / "run.json").write_text(json.dumps(about))
    assert "whose driver differs" in refused(*command)
    (run.folder / "run.json").write_text(json.dumps(about | {"version": 3}))
    assert "a later voxpix wrote it" in refused(*command)


def test_a_run_does_not_resume_on_a_file_that_has_changed(voxpix, refused, sweep_file, run):
    case = {"problem": "edge", "variants": "cpu", "axes": {"image": "a.pgm", "low": [30, 60]}}
    sweep = sweep_file(case)
    command = ["sweep", sweep, "-o", run.folder]
    sweep.with_name("a.pgm").write_bytes(b"P5 4 4 255 " + bytes(16))
    voxpix(*command, "--max-minutes", 0)
    sweep.with_name("a.pgm").write_bytes(b"P5 4 4 255 " + bytes(range(16)))
    assert "has changed since it was measured" in refused(*command)
    sweep.with_name("a.pgm").write_bytes(b"P5 4 4 255 " + bytes(16))
    assert voxpix(*command).returncode == 0 and len(run.records) == 2


def test_a_corrected_sweep_keeps_what_was_measured(voxpix, refused, sweep_file, run):
    voxpix("sweep", sweep_file(THREE_INPUTS), "-o", run.folder, "--max-minutes", 0)
    (first,) = run.records
    assert "another sweep" in refused("sweep", sweep_file({"axes": {"nodes": 7}}), "-o", run.folder)
    assert (
        voxpix("sweep", sweep_file({"axes": {"nodes": [4, 7]}}), "-o", run.folder).returncode == 0
    )
    assert run.records[0] == first and run.records[1]["axes"]["nodes"] == 7


def test_a_users_summary_is_kept(refused, sweep_file, run):
    run.folder.mkdir()
    (run.folder / "summary.csv").write_text("my,numbers\n")
    before = contents(run.folder)
    assert "summary.csv: voxpix did not write it" in refused(
        "sweep", sweep_file({}), "-o", run.folder
    )
    assert contents(run.folder) == before


def test_a_lost_record_is_named_and_measured_again(voxpix, refused, sweep_file, run):
    command = ["sweep", sweep_file(THREE_INPUTS), "-o", run.folder]
    voxpix(*command)
    lost = run.folder / f"records/{run.records[1]['id']}.json"
    lost.unlink()
    assert lost.name in refused("summarise", run.folder)
    assert voxpix(*command).returncode == 0 and len(run.rows) == 3
