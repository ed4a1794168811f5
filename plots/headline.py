"""Which of a run's inputs make the headlines."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from plots.model import Record, Run

TARGETS = tomllib.loads(Path(__file__).with_name("targets.toml").read_text(encoding="utf-8"))
HEADLINE_SCOPES = ("end_to_end", "resident")


def records_named(run: Run, cases: Iterable[str]) -> list[Record]:
    """The inputs of these cases. One that lacked its real data is followed by its twin."""
    records = []
    for case in cases:
        own = run.cases.get(case, [])
        records += own
        if not any(record.ran for record in own):
            records += run.cases.get(f"{case}-generated", [])
    return records


def headline_records(run: Run) -> list[Record]:
    """The cases that have targets or, in a sweep without them, those with a single input."""
    named = records_named(run, dict.fromkeys(target["case"] for target in TARGETS["times"]))
    return named or [records[0] for records in run.cases.values() if len(records) == 1]
