"""The paper's figures, tables and claims, each with the cases that it needs."""

import argparse
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from plots import pictures, text
from plots.model import Run, twin_of
from plots.paper import cost_figures, ladder, result_figures, sweep_figures, tables
from plots.paper.claims import SOURCE, cases_of, expressions_of, stated_claims, verdicts
from plots.paper.page import JOBS
from plots.paper.values import inputs_of, terms_of
from plots.records import ROOT, BadInput
from plots.table import Cell, Table

ANY_CASE = ["edge-picture"]  # the quickest, for an item that needs a run but no time
PROBLEMS = sweep_figures.PROBLEMS
# An item is given these cases and no others, so a list that lacks one fails `make paper`.
FIGURES: dict[str, tuple[Callable[[Run], Figure], list[str]]] = {
    "pictures": (result_figures.pictures, pictures.CASES),
    "ladder": (ladder.ladder, list(ladder.BASELINES)),
    "stages": (cost_figures.stages, list(cost_figures.CASES)),
    "scaling": (sweep_figures.scaling, [f"{problem}-size" for problem in PROBLEMS]),
    "tracking": (result_figures.tracking, ["track-settings"]),
    "detection": (result_figures.detection, ["detectors"]),
    "parameters": (
        sweep_figures.parameters,
        ["ndt-density", "ndt-voxel-drive", *(f"{problem}-block" for problem in PROBLEMS)],
    ),
}
TABLES: dict[str, tuple[Callable[[Run], Table], list[str]]] = {
    "machine": (tables.machine, ANY_CASE),
    "factors": (ladder.factors, list(ladder.BASELINES)),
    "peers": (tables.peers, list(JOBS)),
    "cards": (tables.cards, list(JOBS | tables.FORMS)),
    "verdicts": (verdicts, cases_of(*stated_claims())),
    "sanitizer": (tables.sanitizer, ANY_CASE),
    "trust": (tables.trust, ["ndt-trust"]),
}
# Any machine gives all of these. Without a GPU, the others lack their GPU's part.
NEEDS_NO_GPU = ("pictures", "tracking", "detection", "trust", "1")
REAL_DATA = ("photos", "clouds", "sirst", "sirst_empty", "sequences")


@dataclass(frozen=True)
class Item:
    kind: str  # figure, table or claim
    number: int
    key: str  # its label in the LaTeX, or a claim's number
    cases: list[str]

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.number}"

    def figure(self, run: Run) -> Figure:
        return FIGURES[self.key][0](run.only(self.cases))

    def table(self, run: Run) -> Table:
        return TABLES[self.key][0](run.only(self.cases))


def latex_source() -> str:
    """In the order in which LaTeX reads it, and so numbers its floats."""

    def read(name: str) -> str:
        source = (SOURCE / f"{name}.tex").read_text(encoding="utf-8")
        return re.sub(r"\\input\{(\w+)\}", lambda match: read(match[1]), source)

    return read("paper")


def items() -> list[Item]:
    found = []
    for kind, declared in (("figure", FIGURES), ("table", TABLES)):
        keys = re.findall(rf"\\label\{{{kind[:3]}:(\w+)\}}", latex_source())
        for number, key in enumerate(keys, 1):
            if key != "items":
                found.append(Item(kind, number, key, declared[key][1]))
    stated = enumerate(stated_claims(), 1)
    return found + [Item("claim", number, str(number), cases_of(c)) for number, c in stated]


def item_named(name: str) -> Item:
    known = items()
    if found := [item for item in known if item.name == "-".join(name.lower().split())]:
        return found[0]
    last = {item.kind: item.name for item in known}
    choices = ", ".join(f"{kind}-1 to {name}" for kind, name in last.items())
    raise BadInput(f"the paper has no {name}; choose from {choices}")


def minutes(item: Item, run: Run) -> str:
    """Nothing for records of version 1, which do not say how long they took."""
    if item.key == "sanitizer":
        jobs = run.sanitizer["jobs"] if run.sanitizer else []
        return f"over {max(job['seconds'] for job in jobs) / 60:.1f}" if jobs else ""
    records = [record.data for case in item.cases for record in inputs_of(run, case)]
    if not all("seconds" in record for record in records):
        return ""
    return text.setting(max(round(sum(record["seconds"] for record in records) / 60, 1), 0.1))


def appendix(run: Run) -> Table:
    rows: list[list[Cell]] = [
        [item.name, "a CPU" if item.key in NEEDS_NO_GPU else "a GPU", minutes(item, run)]
        for item in items()
    ]
    return Table("items", "", "Each item", ["ITEM", "Needs", "Minutes"], rows)


def twins_of(cases: list[str]) -> list[str]:
    parts = (json.loads(file.read_bytes()) for file in ROOT.glob("harness/sweeps/parts/*.json"))
    known = {case["name"] for part in parts for case in part["cases"]}
    return [twin for case in cases if (twin := twin_of(case)) in known]


def run(options: argparse.Namespace) -> int:
    """Prints the steps of ci/measure.sh, and then the flags of the sweep."""
    item = item_named(options.item)
    data = Path(os.environ.get("VOXPIX_DATA", "data"))
    has_data = all((data / folder).is_dir() for folder in REAL_DATA)
    flags = {"case": item.cases + ([] if has_data else twins_of(item.cases))}
    if item.kind == "claim":
        expressions = expressions_of(stated_claims()[item.number - 1])
        terms = [term for each in expressions for term in terms_of(each)]
        flags["variant"] = [variant for term in terms for variant in term.variants]
        flags["scope"] = [term.scope for term in terms]
    print("sweep sanitize report" if item.key == "sanitizer" else "sweep report")
    print(*(f"--{flag}={','.join(dict.fromkeys(names))}" for flag, names in flags.items()))
    return 0
