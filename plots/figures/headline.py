"""The headline cases side by side: speed-up over the best peer, and share of memory bandwidth."""

from collections.abc import Callable, Iterator

from matplotlib.axes import Axes

from plots.chart import (
    Chart,
    legend,
    log_ticks,
    new_figure,
    note_left_out,
    style,
    whiskers,
    wrapped,
)
from plots.headline import HEADLINE_SCOPES, headline_records
from plots.model import Point, Record, Run, points_of, series_of
from plots.stats import Estimate

Measure = Callable[[Record, Point], Estimate | None]

SHOWN = ("ours", "plugin")


def speedup(record: Record, point: Point) -> Estimate | None:
    peer = record.best_peer(point)
    return peer.time / point.time if peer else None


def memory_percent(_: Record, point: Point) -> Estimate | None:
    if not (share := point.data["rates"].get("memory_share")):
        return None
    work = 100 * share * point.time.value  # exact, so the interval is the time's alone
    return Estimate(work, work, work) / point.time


def draw(run: Run, axes: Axes, records: list[Record], scope: str, measure: Measure) -> list[Point]:
    """A row for each record, with a dot for each variant that is shown. Returns their points."""
    ours = [series for series in series_of(points_of(records)) if series.role in SHOWN]
    points = []
    for row, record in enumerate(records):
        for series, point in record.lineup(scope).items():
            if series not in ours:
                continue
            points.append(point)
            if point.counts and (value := measure(record, point)):
                y = row + 0.6 * ((ours.index(series) + 0.5) / len(ours) - 0.5)
                axes.errorbar(value.value, y, xerr=whiskers([value]), **style(run, series))
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=0, visible=row % 2 == 0)
    axes.set_yticks(range(len(records)), [wrapped(record.title) for record in records])
    axes.set(ylim=(len(records) - 0.5, -0.5), title=scope, xscale="log")
    axes.grid(False, axis="y")
    return points


def chart(
    run: Run, name: str, scopes: tuple[str, ...], measure: Measure, mark: float, label: str
) -> Iterator[Chart]:
    def has_value(record: Record) -> bool:
        points = (p for p in record.points if p.scope in scopes and p.series.role in SHOWN)
        return any(point.counts and measure(record, point) for point in points)

    if not (records := list(filter(has_value, headline_records(run)))):
        return
    figure, panels = new_figure(len(scopes), 1 + 0.42 * len(records), sharex=True, sharey=True)
    points = []
    for axes, scope in zip(panels, scopes, strict=True):
        points += draw(run, axes, records, scope, measure)
        axes.axvline(mark, color="black", linewidth=0.8)
        axes.set_xlabel(label)
    log_ticks(panels[0].xaxis)
    legend(run, figure, points, lines=False)
    note_left_out(figure, points)
    yield Chart(name, "Headline" if measure is speedup else "Rates", f"{label}.", figure)


def make(run: Run) -> Iterator[Chart]:
    label = "Speed-up over the best peer of its kind (×)"
    yield from chart(run, "speedup", HEADLINE_SCOPES, speedup, 1, label)
    label = "Share of the processor's measured copy bandwidth (%)"
    yield from chart(run, "bandwidth", ("resident",), memory_percent, 100, label)
