"""Finds each point of a base run in a new run."""

from dataclasses import dataclass, replace
from functools import cached_property

from plots import stats
from plots.model import Point, Record, Run, grouped


@dataclass(frozen=True)
class Noise:
    """How much the times of a kind of point move while their code stays the same."""

    name: str
    scatter: float  # usual, between processes
    past_luck: float  # a ratio that needs no second process
    tolerances: int  # how many of the gate's tolerance it gets


ON_GPU = Noise("on the GPU", 0.017, 1.25, 1)
ONE_THREAD = Noise("on one CPU thread", 0.03, 3, 1)
HOST_BOUND = Noise("with copies or threads", 0.08, 4, 3)


def noise_of(point: Point) -> Noise:
    if point.series.on_gpu:
        return ON_GPU if point.scope.startswith("resident") else HOST_BOUND
    is_steady = point.series.threads == 1 and point.scope not in ("paced", "first_call")
    return ONE_THREAD if is_steady else HOST_BOUND


@dataclass(frozen=True)
class Side:
    record: Record
    point: Point


@dataclass(frozen=True)
class Pair:
    base: Side | None
    new: Side | None

    @property
    def either(self) -> Side:
        return next(filter(None, (self.base, self.new)))

    @property
    def name(self) -> str:
        return f"{self.either.record.path}/{self.either.point.path}"

    @property
    def is_control(self) -> bool:
        """Its code is not ours to change, so it shows what the machine did."""
        return self.either.point.series.role in ("peer", "reference")

    @property
    def noise(self) -> Noise:
        return noise_of(self.either.point)

    @property
    def on_gpu(self) -> bool:
        return self.either.point.series.on_gpu

    @property
    def hosts(self) -> tuple[str, ...]:
        """One or two. A run that was resumed or merged has records from several."""
        sides = filter(None, (self.base, self.new))
        return tuple(dict.fromkeys(side.record.data["host"] for side in sides))

    @property
    def changes(self) -> list[str]:
        """What keeps the two inputs from being the same."""
        return self.base.record.differences(self.new.record) if self.base and self.new else []

    @cached_property
    def shift(self) -> stats.Shift | None:
        if self.base and self.new and self.base.point.counts and self.new.point.counts:
            sides = self.base.point.repeats, self.new.point.repeats
            return None if self.changes else stats.shift_between(*sides, self.noise.scatter)
        return None


def counterparts(base: Run, new: Run) -> dict[str, Record]:
    """The new run's record for each of the base's. Ids will not do: a new default changes them."""
    found = {}
    for case, records in base.cases.items():
        if not (others := new.cases.get(case)):
            continue
        shared = [axis for axis in records[0].axes if axis in others[0].axes]
        by_axes = {repr([r.data["label"], *map(r.axes.get, shared)]): r for r in others}
        by_name = {other.path: other for other in others}
        for record in records:
            same = by_axes.get(repr([record.data["label"], *map(record.axes.get, shared)]))
            if other := same or by_name.get(record.path):
                found[record.id] = other
    return found


def pair_up(base: Run, new: Run) -> list[Pair]:
    """Every point that ran in either."""
    others = counterparts(base, new)
    unmatched = {(r.id, point.path): Side(r, point) for r in new.records for point in r.points}
    pairs = []
    for record in base.records:
        other = others[record.id].id if record.id in others else ""
        for point in (point for point in record.points if point.status != "skipped"):
            pairs.append(Pair(Side(record, point), unmatched.pop((other, point.path), None)))
    added = (side for side in unmatched.values() if side.point.status != "skipped")
    return pairs + [Pair(None, side) for side in added]


def pooled(runs: list[Run]) -> Run:
    """Several runs of one program as one. The later ones may hold only some of the points."""

    def pool(points: list[Point]) -> Point:
        if failed := [point for point in points if not point.counts]:
            return failed[0]
        busy = 2 * sum(point.data.get("busy", False) for point in points) > len(points)
        repeats = [samples for point in points for samples in point.repeats]
        return replace(points[0], repeats=repeats, data=points[0].data | {"busy": busy})

    records = []
    for group in grouped((r for run in runs for r in run.records), lambda r: r.id).values():
        points = grouped((point for r in group for point in r.points), lambda point: point.path)
        records.append(replace(group[0], points=list(map(pool, points.values()))))
    return replace(runs[0], records=records)
