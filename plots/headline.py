"""Which of a run's inputs and points make the headlines."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

from plots.model import Point, Record, Run, fastest, twin_of

TARGETS = tomllib.loads(Path(__file__).with_name("targets.toml").read_text(encoding="utf-8"))
HEADLINE_SCOPES = ("end_to_end", "resident")


def records_named(run: Run, cases: Iterable[str]) -> list[Record]:
    """The inputs of these cases. One that lacked its real data is followed by its twin."""
    records = []
    for case in cases:
        own = run.cases.get(case, [])
        records += own
        if not any(record.ran for record in own):
            records += run.cases.get(twin_of(case), [])
    return records


def headline_records(run: Run) -> list[Record]:
    """The cases that have targets or, in a sweep without them, those with a single input."""
    named = records_named(run, dict.fromkeys(target["case"] for target in TARGETS["times"]))
    alone = (records[0] for records in run.cases.values() if len(records) == 1)
    return named or [record for record in alone if record.axes.get("curves") != "picture"]


def contenders(record: Record, scope: str) -> Iterator[Point]:
    """For the GPU and then the CPU: our fastest, and each plug-in at its fastest."""
    for on_gpu in (True, False):
        plugins = record.rivals("plugin", scope, on_gpu)
        names = dict.fromkeys(point.series.variant for point in plugins)
        groups = [[point for point in plugins if point.series.variant == name] for name in names]
        for group in [record.rivals("ours", scope, on_gpu), *groups]:
            if group:
                yield fastest(group) or group[-1]
