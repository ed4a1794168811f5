"""A run in memory. docs/records.md describes the fields, and whatever `data` holds."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from plots import stats
from plots.text import setting

Json = dict[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

SCOPES = ("resident", "resident_cold", "pinned", "end_to_end", "paced", "first_call")
ROLES = ("ours", "plugin", "step", "peer", "reference")
UNCLEAN = ("findings", "failed", "timed_out")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


class Series(NamedTuple):
    """What gets one line in a figure."""

    variant: str
    role: str
    processor: str
    threads: int

    @property
    def on_gpu(self) -> bool:
        return self.processor == "gpu"

    def __str__(self) -> str:
        if self.processor != "threaded":
            return self.variant
        return f"{self.variant}, {self.threads} thread{'s' * (self.threads > 1)}"


@dataclass(frozen=True)
class Point:
    series: Series
    scope: str
    block: int
    block_choice: str
    status: str
    sanitizer: str  # the variant's verdict, "not_run", or empty for a CPU variant
    repeats: stats.Repeats
    data: Json

    @property
    def counts(self) -> bool:
        """Only such a point's time may be shown or compared."""
        return self.status == "verified" and self.sanitizer not in UNCLEAN

    @cached_property
    def time(self) -> stats.Estimate:
        """The median, in ms."""
        return stats.estimate_median(self.repeats)

    @property
    def cautions(self) -> list[str]:
        """What a reader must know about a time that counts."""
        inexact = self.data.get("exact") is False
        hides_threads = self.data.get("cores_used", 0) > 1.5 * self.series.threads + 0.5
        notes = [
            "its result is inexact" * inexact,
            self.data.get("about", ""),
            "the machine was busy" * self.data.get("busy", False),
            "fewer than ten samples were judged" * self.data.get("few_judged", False),
            "it used more cores than its threads" * (hides_threads and not self.series.on_gpu),
        ]
        return list(filter(None, notes))

    @property
    def absence(self) -> tuple[str, str]:
        """What a table says in place of a time that does not count, and why."""
        if self.status == "verified":
            return "unclean", f"the sanitizer's verdict is {self.sanitizer}"
        word = "not measured" if self.status == "skipped" else self.status.replace("_", " ")
        return word, self.data.get("reason", "")


def series_of(points: Iterable[Point]) -> list[Series]:
    """Ours first, GPU before CPU, and otherwise as the variant tables have them."""
    found = dict.fromkeys(point.series for point in points)
    return sorted(found, key=lambda series: (ROLES.index(series.role), series.processor != "gpu"))


def scopes_of(points: Iterable[Point]) -> list[str]:
    return sorted({point.scope for point in points}, key=SCOPES.index)


def fastest(points: Iterable[Point]) -> Point | None:
    return min((p for p in points if p.counts), key=lambda p: p.time.value, default=None)


@dataclass(frozen=True)
class Record:
    """One input on one physical machine. Ratios are taken within a record, never across."""

    id: str
    case: str
    problem: str
    axes: Json
    varied: list[str]
    points: list[Point]
    data: Json
    varied_under_label: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """What tells this input from the case's others."""
        given = self.data["label"]
        axes = self.varied_under_label if given else self.varied
        values = [f"{axis} {setting(self.axes[axis])}" for axis in axes]
        return "; ".join([given, *values] if given else values)

    @property
    def title(self) -> str:
        return self.case + (f" ({self.label})" if self.label else "")

    @property
    def ran(self) -> bool:
        return any(point.status != "skipped" for point in self.points)

    def lineup(self, scope: str) -> dict[Series, Point]:
        """One point of each series: at its default block size, or else its best or its first."""
        points = [point for point in self.points if point.scope == scope]
        groups = grouped(points, lambda point: point.series)
        choices = ("default", "best", "fixed")
        return {
            series: min(groups[series], key=lambda point: choices.index(point.block_choice))
            for series in series_of(points)
        }

    def rivals(self, role: str, scope: str, on_gpu: bool) -> list[Point]:
        lineup = self.lineup(scope).items()
        return [point for each, point in lineup if (each.role, each.on_gpu) == (role, on_gpu)]

    def best_peer(self, point: Point) -> Point | None:
        """A GPU is set against a GPU, and a CPU against a CPU on no more threads."""
        peers = self.rivals("peer", point.scope, point.series.on_gpu)
        return fastest(peer for peer in peers if peer.series.threads <= point.series.threads)


def points_of(records: Iterable[Record]) -> list[Point]:
    return [point for record in records for point in record.points]


@dataclass(frozen=True)
class Run:
    data: Json
    records: list[Record]
    sanitizer: Json | None
    soak: Json | None

    @cached_property
    def cases(self) -> dict[str, list[Record]]:
        return grouped(self.records, lambda record: record.case)

    @cached_property
    def variants(self) -> list[str]:
        return sorted({point.series.variant for point in points_of(self.records)})

    @property
    def passed_its_checks(self) -> bool:
        """Whether the harness caught every fault that it planted."""
        checks = [check for host in self.data["hosts"].values() for check in host["checks"]]
        canaries = self.sanitizer["canaries"] if self.sanitizer else []
        return all(c["passed"] for c in checks) and all(c["caught"] for c in canaries)

    @property
    def rule(self) -> str:
        """A sentence on what `verified` means in this run, if that is not today's meaning."""
        if self.data["version"] > 1:
            return ""
        return (
            "This run was verified under the older rule: every sample had the same input, and "
            "only the last output was judged."
        )

    @property
    def machine(self) -> str:
        kind = self.data["machine"]
        return f"{kind['gpu'] or 'no GPU'} and {kind['cpu']} ({kind['cpu_threads']} threads)"
