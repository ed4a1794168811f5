"""A question, and the rows that answer it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from plots import stats, text
from plots.headline import HEADLINE_SCOPES, TARGETS
from plots.looks import Look, nth_look, variant_look
from plots.model import Point, Record, Run, grouped, real_case, twin_of
from plots.stats import Estimate

SANITIZER = {
    "": "does not apply on the CPU",
    "clean": "clean",
    "theirs": "findings only inside PCL's or NVIDIA's code",
    "not_run": "not run",
    "incomplete": "not all four tools have run",
    "no_sanitizer": "not run",
}


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str = ""
    logarithmic: str = "x"  # the axes that are
    problem: str = ""  # if the question has a figure for each
    in_figures: bool = True  # or else only on the page
    mark: float | None = None  # a line at this x
    ticks: tuple[tuple[float, str], ...] = ()  # on x


class Source(NamedTuple):
    """What a reader filters by."""

    machine: str
    case: str
    variant: str
    scope: str


@dataclass(frozen=True)
class Row:
    source: Source
    panel: Panel
    series: str
    look: Look
    place: float | str  # the name of a dot or bar, the x of a line, or the y of a scatter
    value: Estimate | None
    absence: str = ""  # what is shown in place of a value
    details: tuple[str, ...] = ()  # on hovering


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    about: str
    kind: Literal["dots", "bars", "lines", "scatter"]
    rows: list[Row]
    unanswered: str = ""  # what the page says if there are no rows; without it, nothing

    @property
    def panels(self) -> dict[Panel, list[Row]]:
        """Those that show at least one value."""
        panels = grouped(self.rows, lambda row: row.panel)
        return {panel: rows for panel, rows in panels.items() if any(row.value for row in rows)}


def verification(point: Point) -> str:
    if not point.counts:
        return ": ".join(filter(None, point.absence)).capitalize()
    if "judged" not in point.data:
        return "Verified on its last output, under the older rule"
    how = (
        "within a tolerance" if point.data["judged_by"] == "tolerance" else "against the reference"
    )
    plural = "s" * (point.data["judged"] != 1)
    return f"Verified {how} on {point.data['judged']:,} timed sample{plural}"


def sanitizer_verdict(point: Point) -> str:
    return f"Sanitizer: {SANITIZER.get(point.sanitizer, point.sanitizer)}"


def time_in_words(point: Point) -> str:
    time, rounded = point.time, text.rounded
    if not (time.low and time.high):
        return f"{rounded(time.value)} ms, from too few samples for an interval"
    return f"{rounded(time.value)} ms, 95% interval {rounded(time.low)} to {rounded(time.high)}"


@dataclass(frozen=True)
class Seen:
    """One point of one run."""

    run: Run
    record: Record
    point: Point

    @property
    def source(self) -> Source:
        return Source(self.run.name, self.record.case, self.point.series.variant, self.point.scope)

    @property
    def time(self) -> Estimate | None:
        return self.point.time if self.point.counts else None

    def accuracy(self, key: str, scale: float = 1) -> Estimate | None:
        value = self.point.data.get("accuracy", {}).get(key)
        return Estimate(scale * value) if value else None

    def row(
        self,
        panel: Panel,
        place: float | str,
        value: Estimate | None,
        *more: str,
        series: tuple[str, Look] | None = None,
        absence: str = "",
    ) -> Row:
        point = self.point
        details = [f"{point.series} on {self.run.name}", f"{self.record.title}, {point.scope}"]
        details += more
        if point.counts:
            tail = stats.p99(point.repeats)
            details += [time_in_words(point), f"p99 {text.rounded(tail)} ms" if tail else ""]
        details += [verification(point), sanitizer_verdict(point) * (point.status != "skipped")]
        details += [f"Note: {caution}" for caution in point.cautions if point.counts]
        name, look = series or (str(point.series), variant_look(self.run, point.series))
        absence = "" if value else absence or point.absence[0] * (not point.counts)
        return Row(self.source, panel, name, look, place, value, absence, (*filter(None, details),))


def machine_series(runs: list[Run], run: Run) -> tuple[str, Look]:
    return run.name, nth_look([each.name for each in runs].index(run.name))


def on_machine(title: str, runs: list[Run], run: Run) -> str:
    return f"{title}, on {run.name}" if len(runs) > 1 else title


def cases_of(runs: list[Run]) -> Iterator[tuple[Run, list[Record]]]:
    """Case by case, with the README's first, and in each the machines side by side.

    A generated twin is left out while every run that has it has also run the real thing.
    """

    def is_needed(case: str) -> bool:
        real = real_case(case)
        having = (run for run in runs if case in run.cases)
        return real == case or not all(
            any(r.ran for r in run.cases.get(real, [])) for run in having
        )

    names = dict.fromkeys(case for run in runs for case in run.cases)
    first = [case for name in TARGETS["readme"] for case in (name, twin_of(name))]
    for case in filter(is_needed, dict.fromkeys([*first, *names])):
        for run in runs:
            records = run.cases.get(case, [])
            if any(record.ran for record in records) and records[0].axes.get("curves") != "picture":
                yield run, records


def in_order(scopes: list[str]) -> list[str]:
    """The headline's scopes first."""
    return [scope for scope in dict.fromkeys([*HEADLINE_SCOPES, *scopes]) if scope in scopes]


def shared_title(runs: list[Run], run: Run, record: Record) -> str:
    """Runs share a panel only if they measured the same input."""
    namesakes = (r for each in runs for r in each.cases.get(record.case, []) if r.ran)
    first = next((other for other in namesakes if other.title == record.title), record)
    return record.title + f", with {run.name}'s own input" * bool(
        first.data["input"]
        and record.data["input"]
        and first.data["input"]["hash"] != record.data["input"]["hash"]
    )
