"""Several runs together: their names, the reference runs, and the table that they share."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from plots.headline import HEADLINE_SCOPES
from plots.model import Run, grouped
from plots.questions.rows import Seen, cases_of, shared_title
from plots.records import ROOT, load_run
from plots.table import Cell, Table, measured

REFERENCES = ROOT / "results/reference"
SECOND_CARD = "h200"


def started(run: Run) -> str:
    return min((host.get("started", "") for host in run.data["hosts"].values()), default="")


@cache
def reference_run(name: str) -> Run:
    return load_run(REFERENCES / name)


def papers_run() -> Run:
    return reference_run("h100")


def reference_runs(but: Path | None = None) -> list[Run]:
    """The newest first."""
    folders = sorted(file.parent for file in REFERENCES.glob("*/run.json"))
    names = (each.name for each in folders if not but or each.resolve() != but.resolve())
    return sorted(map(reference_run, names), key=started, reverse=True)


def hardware(run: Run) -> str:
    kind = run.data["machine"]
    name = kind["gpu"] or kind["cpu"]
    return " ".join(re.sub(r"\((R|TM)\)|NVIDIA|Processor|CPU @.*|\d+GB HBM\w*", "", name).split())


def named(runs: list[Run]) -> list[Run]:
    """By their hardware, and where that is the same by their folders too."""
    counts = Counter(map(hardware, runs))
    seen: Counter[str] = Counter()
    renamed = []
    for run in runs:
        name = hardware(run) + f" ({run.folder.resolve().name})" * (counts[hardware(run)] > 1)
        seen[name] += 1
        renamed.append(replace(run, name=name + f" {seen[name]}" * (seen[name] > 1)))
    return renamed


def beside_references(runs: list[Run]) -> list[Run]:
    """Adds what the reference runs have of the same cases."""
    cases = {case for run in runs for case in run.cases}
    references = (run.only(cases) for run in reference_runs(but=runs[0].folder))
    return [*runs, *(run for run in references if run.records)]


def machines_table(runs: list[Run]) -> Table:
    seen = [
        Seen(run, record, point)
        for run, records in cases_of(runs)
        for record in records
        for scope in HEADLINE_SCOPES
        for point in record.lineup(scope).values()
        if point.status != "skipped"
    ]

    def names(each: Seen) -> tuple[str, str, str]:
        return shared_title(runs, each.run, each.record), each.point.scope, str(each.point.series)

    rows: list[list[Cell]] = []
    for key, group in grouped(seen, names).items():
        times = {each.run.name: measured(each.point) for each in group}
        rows.append([*key, *(times.get(run.name) for run in runs)])
    caption = "Median ms on each machine. A blank was not measured there."
    columns = ["Input", "Scope", "Variant", *(run.name for run in runs)]
    return Table("machines", "", caption, columns, rows, inline=False)
