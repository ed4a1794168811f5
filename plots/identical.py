"""What must come out the same on any machine: inputs' hashes, exact outputs and accuracies."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from plots.model import Point, Record, Run

KINDS = ("Hashes of inputs", "Digests of exact outputs", "Accuracies")
# These follow the fresh inputs' seeds, the card, and rounding alone.
NOT_FIXED = ("missed_share", "shared_kib", "from_reference_mm", "from_reference_degrees")
# NDT's sums are taken in an order that follows the CPU's vector width, which moves its last bits.
POSE_SLACK = {"_m": 1e-4, "_degrees": 1e-3}


@dataclass
class Agreement:
    compared: Counter[str] = field(default_factory=Counter)
    differing: dict[str, list[str]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    unknown_inputs: int = 0

    def check(self, kind: str, name: str, yours: object, theirs: object, source: Run) -> None:
        self.compared[kind] += 1
        if isinstance(yours, int | float) and isinstance(theirs, int | float):
            slack = next((most for unit, most in POSE_SLACK.items() if name.endswith(unit)), 0)
            same = math.isclose(yours, theirs, rel_tol=1e-5, abs_tol=slack)
        else:
            same = yours == theirs
        if not same:
            self.differing[kind].append(f"{name}: {yours}, and {theirs} in {source.folder.name}")


def own_points(record: Record, *statuses: str) -> list[Point]:
    points = (point for point in record.points if point.series.role in ("ours", "reference"))
    return [point for point in points if point.status in statuses]


def fixed_points(record: Record) -> list[tuple[str, Point]]:
    """A registration's last bits on a GPU follow the card's size, so only the CPU's are fixed.

    A point's key leaves out its threads and its block, which differ between machines.
    """
    return [
        (f"{point.series.variant}/{point.scope}", point)
        for point in own_points(record, "verified")
        if not (point.series.on_gpu and record.problem in ("ndt", "track"))
    ]


def namesakes(record: Record, references: list[Run]) -> Iterator[tuple[Run, Record]]:
    for run in references:
        for other in run.cases.get(record.case, []):
            if other.data["input"] and record.differences(other) in ([], ["its data"]):
                yield run, other


def agreement(run: Run, references: list[Run]) -> Agreement:
    """Each input against the first of the references that has it. A fault needs none to differ."""
    found = Agreement()
    for record in (record for record in run.records if record.data["input"]):
        for point in own_points(record, "wrong", "crashed", "error"):
            found.compared[KINDS[1]] += 1
            found.differing[KINDS[1]].append(f"{record.path}/{point.path}: {point.status}")
        source, other = next(namesakes(record, references), (None, None))
        if not source or not other:
            found.unknown_inputs += 1
            continue
        hashes = record.data["input"]["hash"], other.data["input"]["hash"]
        found.check(KINDS[0], record.path, *hashes, source)
        theirs = dict(fixed_points(other)) if hashes[0] == hashes[1] else {}
        for key, point in fixed_points(record):
            ours, known = point.data, theirs[key].data if key in theirs else {"accuracy": {}}
            name = f"{record.path}/{point.path}"
            if "output" in ours and "output" in known:
                found.check(KINDS[1], name, ours["output"], known["output"], source)
            for figure in sorted(ours["accuracy"].keys() & known["accuracy"].keys() - {*NOT_FIXED}):
                values = ours["accuracy"][figure], known["accuracy"][figure]
                found.check(KINDS[2], f"{name} {figure}", *values, source)
    return found
