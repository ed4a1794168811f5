"""A run in memory. docs/records.md describes the fields, and whatever `data` holds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple, TypeVar

from plots import stats
from plots.text import setting, short_commit

Json = dict[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

SCOPES = ("resident", "resident_cold", "pinned", "end_to_end", "paced", "first_call")
ROLES = ("ours", "plugin", "step", "peer", "reference")
TWIN = "-generated"
UNCLEAN = ("findings", "failed", "timed_out")
# Packages that a Python peer happens to import, and that compute nothing for it.
HELPERS = ("certifi", "charset_normalizer", "lazy_loader", "tqdm", "typing_extensions")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def twin_of(case: str) -> str:
    """The case that stands in, with generated data, for one that lacks its real data."""
    return case + TWIN


def real_case(case: str) -> str:
    return case.removesuffix(TWIN)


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

    @property
    def path(self) -> str:
        """What tells it from its record's other points, in every run."""
        threads = f"/threads:{self.series.threads}" * (self.series.processor == "threaded")
        block = {"fixed": f"/block:{self.block}", "best": "/block:best"}.get(self.block_choice, "")
        return f"{self.series.variant}/{self.scope}{threads}{block}"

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
    def path(self) -> str:
        return self.case + (f"/{self.label}" if self.label else "")

    @property
    def error_label(self) -> str:
        accuracies = (point.data.get("accuracy", {}) for point in self.points)
        has_truth = not any("against_reference" in accuracy for accuracy in accuracies)
        return "Error (mm)" if has_truth else "Distance from our own answer (mm)"

    def differences(self, other: "Record") -> list[str]:
        """The axes in which two runs' records of one input differ, or else its data."""
        axes = [axis for axis, value in self.axes.items() if other.axes.get(axis, value) != value]
        hashes = {each.data["input"]["hash"] for each in (self, other) if each.data["input"]}
        return axes or ["its data"] * (len(hashes) > 1)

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


def with_exceptions(versions: dict[str, str]) -> str:
    """The usual version, and then who has another."""
    usual = mode(versions.values())
    others = ", ".join(f"{each} in {user}" for user, each in versions.items() if each != usual)
    return f"{usual} ({others})" if others else usual


@dataclass(frozen=True)
class Run:
    data: Json
    records: list[Record]
    sanitizer: Json | None
    soak: Json | None
    folder: Path
    name: str = ""  # of its machine, where runs are shown together

    @cached_property
    def cases(self) -> dict[str, list[Record]]:
        return grouped(self.records, lambda record: record.case)

    def only(self, cases: Collection[str]) -> "Run":
        """With these cases and their generated twins."""
        names = {*cases, *map(twin_of, cases)}
        return replace(self, records=[record for record in self.records if record.case in names])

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
    def preface(self) -> list[str]:
        """What a reader must know before any of its times."""
        sweep, shard = self.data["sweep"], self.data["shard"]
        lines = [
            f"This is a run of {sweep['name']}.json on {self.machine}, at commit "
            f"{short_commit(self.data['build']['commit'])}. Times are medians in ms and intervals "
            "are 95%. A time is shown only if its result was verified and the sanitizer did not "
            "object to its variant.",
            self.rule,
        ]
        if shard["count"] > 1 or not self.data["complete"]:
            part = (
                f"shard {shard['index']}/{shard['count']}" if shard["count"] > 1 else "unfinished"
            )
            lines.append(
                f"This run is {part}: {len(self.records)} of {len(sweep['inputs'])} inputs."
            )
        if not self.passed_its_checks:
            lines.append("Do not trust this run: the harness failed a check on itself.")
        return list(filter(None, lines))

    @property
    def versions(self) -> dict[str, str]:
        """All that can change a result or a time, beside the code and the hardware."""
        build = self.data["build"]
        keys = ("type", "compiler", "flags", "cuda_compiler", "cuda_flags")
        names = ("build type", "compiler", "flags", "CUDA", "CUDA flags")
        found = {name: build.get(key) for name, key in zip(names, keys, strict=True)}
        found |= {"driver": self.data["machine"]["driver"]} | build["libraries"]
        sources = {"voxpix": found}
        for name, host in self.data["hosts"].items():
            sources[f"host {name}"] = {"system": host.get("system", {}).get("os")}
        for name, plugin in self.data.get("plugins", {}).items():
            sources[f"plug-in {name}"] = plugin["versions"]
        users: dict[str, dict[str, str]] = defaultdict(dict)
        for source, versions in sources.items():
            for name, version in versions.items():
                if version and name not in HELPERS:
                    users[name][source] = version
        return {name: with_exceptions(versions) for name, versions in users.items()}

    @property
    def machine(self) -> str:
        kind = self.data["machine"]
        cpu = f"{kind['cpu']} ({kind['cpu_threads']} threads)"
        return f"{kind['gpu']} and {cpu}" if kind["gpu"] else f"{cpu}, without a GPU"
