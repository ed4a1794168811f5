"""The sanitizer's verdicts, the canaries, the soak, and the harness's checks on itself."""

from collections.abc import Iterator

from plots.model import Json, Run, grouped
from plots.table import Cell, Noted, Table

TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")


def tool_cell(jobs: list[Json]) -> Cell:
    if not jobs:
        return "not run"
    worst = max(jobs, key=lambda job: (job["verdict"] != "clean", job["verdict"] != "theirs"))
    return Noted(worst["verdict"], worst.get("reason", ""))


def by_name(entries: list[Json]) -> list[Json]:
    """The record has them in the order in which parallel jobs happened to end."""
    return sorted(entries, key=lambda each: (each["problem"], each["variant"], each.get("tool")))


def sanitizer_tables(sanitizer: Json) -> Iterator[Table]:
    jobs = grouped(sanitizer["jobs"], lambda job: (job["problem"], job["variant"], job["tool"]))
    rows: list[list[Cell]] = []
    for each in by_name(sanitizer["variants"]):
        names = each["problem"], each["variant"]
        by_tool = (tool_cell(jobs.get((*names, tool), [])) for tool in TOOLS)
        rows.append([*names, *by_tool, each["verdict"]])
    caption = (
        f"Verdicts of compute-sanitizer {sanitizer['sanitizer']}. 'theirs' means that every "
        "finding lies inside PCL's or NVIDIA's code."
    )
    yield Table("sanitizer", "Checks", caption, ["Problem", "Variant", *TOOLS, "Verdict"], rows)

    rows = [
        [job["problem"], job["variant"], job["tool"], each["owner"], each["what"], each["where"]]
        for job in by_name(sanitizer["jobs"])
        for each in job.get("findings", [])
    ]
    columns = ["Problem", "Variant", "Tool", "Owner", "What", "Where"]
    yield Table("findings", "Checks", "The sanitizer's findings.", columns, rows)

    rows = [
        [job["variant"], job["tool"], job["verdict"], "yes" if job["caught"] else "NO"]
        for job in by_name(sanitizer["canaries"])
    ]
    columns = ["Planted fault", "Tool", "Verdict", "Caught"]
    yield Table("canaries", "Checks", "Faults planted to prove the sanitizer runs.", columns, rows)


def soak_row(soak: Json) -> list[Cell]:
    names = [soak["problem"], soak["variant"], soak["input"]]
    status = "not measured" if soak["status"] == "skipped" else soak["status"]
    series = (soak.get(key) for key in ("host_bytes", "device_bytes"))
    growth = [int(values[-1] - values[0]) if values else None for values in series]
    flat = {True: "yes", False: "NO", None: None}[soak.get("flat")]
    frames = soak["frames"][-1] if soak.get("frames") else None
    return [*names, Noted(status, soak.get("reason", "")), frames, *growth, flat]


def make(run: Run) -> Iterator[Table]:
    if run.sanitizer:
        yield from sanitizer_tables(run.sanitizer)
    else:
        reason = "it has not been run" if run.data["machine"]["gpu"] else "there is no GPU"
        row = [Noted("not measured", reason)]
        yield Table("sanitizer", "Checks", "Verdicts of compute-sanitizer.", ["Verdict"], [row])

    if run.soak:
        growth = ["Host growth", "Device growth"]
        columns = ["Problem", "Variant", "Input", "Status", "Frames", *growth, "Flat"]
        caption = "The soak: memory's growth in bytes, from a tenth of the frames to the last."
        yield Table("soak", "Checks", caption, columns, list(map(soak_row, run.soak["soaks"])))

    rows = [
        [name, check["name"], "yes" if check["passed"] else "NO", check["detail"]]
        for name, host in run.data["hosts"].items()
        for check in host["checks"]
    ]
    columns = ["Host", "Check", "Passed", "Detail"]
    yield Table("self-checks", "Checks", "The harness's checks on itself.", columns, rows)
