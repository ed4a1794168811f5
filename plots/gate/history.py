"""A folder with each comparison's JSON, and the drift that no single one of them shows."""

import json
import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from plots import text
from plots.model import Json, grouped
from plots.output import replace_file
from plots.records import BadInput, read_json

MAX_STEPS = 200  # the newest
WINDOW = 3


@dataclass(frozen=True)
class Step:
    """One point in one comparison."""

    number: int
    comparison: Json
    point: Json

    @property
    def commit(self) -> str:
        return text.short_commit(self.comparison["new_commit"])

    @property
    def ms(self) -> float:
        return float(self.point["new_ms"])

    @property
    def starts_anew(self) -> bool:
        """A slowdown was allowed here, or another input, which leaves no ratio."""
        if self.point["verdict"] != "allowed":
            return False
        return bool((self.point["ratio"] or math.inf) > 1 + self.point["tolerance"])


@dataclass(frozen=True)
class Drift:
    name: str
    ratio: float
    since: str

    def __str__(self) -> str:
        return f"{self.name} is {self.ratio - 1:.0%} slower than at {self.since}"


def numbered_files(folder: Path) -> list[tuple[int, Path]]:
    numbers = ((file.name.partition("-")[0], file) for file in folder.glob("*-*.json"))
    return sorted((int(number), file) for number, file in numbers if number.isdecimal())


def append(folder: Path, comparison: Json) -> None:
    number = max((number for number, _ in numbered_files(folder)), default=0) + 1
    commit = text.file_stem(text.short_commit(comparison["new_commit"]))
    replace_file(folder / f"{number:05}-{commit}.json", json.dumps(comparison, indent=1).encode())


def load(folder: Path, unsaved: Json | None = None) -> dict[str, list[Step]]:
    """Each point's steps on the newest step's kind of machine, the oldest first."""
    if not folder.is_dir() and (folder.exists() or not unsaved):
        raise BadInput(f"{folder} is not a folder of comparisons")
    files = numbered_files(folder)[-MAX_STEPS:]
    found = [(number, read_json(file, "comparison")) for number, file in files]
    if unsaved:
        found.append((found[-1][0] + 1 if found else 1, unsaved))
    steps = [
        Step(number, comparison, point)
        for number, comparison in found
        if comparison["machine"] == found[-1][1]["machine"]
        for point in comparison["points"]
        if point["new_ms"]
    ]
    return grouped(steps, lambda step: step.point["name"])


def drift_of(steps: list[Step]) -> Drift | None:
    """The last few steps against the best few before them, since a slowdown was last allowed."""
    allowed = [at for at, step in enumerate(steps) if step.starts_anew]
    steps = steps[max(allowed, default=0) :]
    if len(steps) < 2 * WINDOW:
        return None
    times = [math.log(step.ms) for step in steps]
    starts = range(len(steps) - 2 * WINDOW + 1)
    best, start = min((median(times[at : at + WINDOW]), at) for at in starts)
    rise = median(times[-WINDOW:]) - best
    changes = [after - before for before, after in pairwise(times)]
    jitter = median(abs(change - median(changes)) for change in changes)
    if rise <= max(math.log1p(steps[-1].point["tolerance"]), 6 * jitter):
        return None
    return Drift(steps[-1].point["name"], math.exp(rise), steps[start + WINDOW // 2].commit)


def drifts(history: dict[str, list[Step]]) -> list[Drift]:
    """Of the points that the newest step has, the worst first."""
    newest = max((steps[-1].number for steps in history.values()), default=0)
    found = (drift_of(steps) for steps in history.values() if steps[-1].number == newest)
    return sorted(filter(None, found), key=lambda drift: -drift.ratio)
