"""Time against each swept axis, with the errors beside it."""

import math
from collections.abc import Callable, Iterator

from matplotlib.axes import Axes

from plots import chart
from plots.chart import Chart
from plots.model import Point, Record, Run, points_of, scopes_of, series_of
from plots.slices import Slice, crossover, slices
from plots.stats import Estimate
from plots.text import setting

GAP = Estimate(math.nan)  # breaks a line


def draw(run: Run, axes: Axes, row: Slice, scope: str, read: Callable[[Point], Estimate]) -> None:
    lineups = [record.lineup(scope) for record in row.records]
    shown = series_of(point for point in points_of(row.records) if point.counts)
    for index, series in enumerate(shown):
        values = [read(lineup[series]) if series in lineup else GAP for lineup in lineups]
        if all(value is GAP for value in values):
            continue
        style = chart.style(run, series)
        if not (xs := row.values):
            xs = [x + 0.6 * ((index + 0.5) / len(shown) - 0.5) for x in range(len(values))]
            style["linestyle"] = "none"
        axes.errorbar(xs, [v.value for v in values], yerr=chart.whiskers(values), **style)

    if not row.values:
        labels = [chart.wrapped(record.label) for record in row.records]
        axes.set_xticks(range(len(labels)), labels, rotation=30, ha="right")
        return
    axes.set_xlabel(row.axis)
    if row.values[0] > 0 and row.values[-1] >= 4 * row.values[0]:
        axes.set_xscale("log")
        chart.log_ticks(axes.xaxis)
    if len(row.values) <= 6 and row.values[-1] <= 60 * row.values[0]:
        axes.set_xticks(row.values, map(chart.short, row.values))
        axes.tick_params("x", which="minor", bottom=False)


def mark_crossover(axes: Axes, row: Slice, scope: str) -> None:
    cpus = [s for s in series_of(points_of(row.records)) if s.role == "ours" and s.threads > 1]
    found = crossover(row, scope, max(cpus, key=lambda s: s.threads)) if cpus else None
    if found and found.at is not None:
        axes.axvline(found.at, color="black", linewidth=0.8, linestyle=":")
        axes.set_title(f"{scope}; GPU = CPU near {setting(float(f'{found.at:.2g}'))}")


def time_of(point: Point) -> Estimate:
    return point.time if point.counts else GAP


def error_reader(key: str) -> Callable[[Point], Estimate]:
    """Unlike its time, a wrong result's error is worth seeing."""

    def read(point: Point) -> Estimate:
        error = point.data.get("accuracy", {}).get(key)
        return Estimate(error) if error else GAP

    return read


def has_truth(record: Record) -> bool:
    return not any("against_reference" in p.data.get("accuracy", {}) for p in record.points)


def make(run: Run) -> Iterator[Chart]:
    for row in slices(run):
        points = points_of(row.records)
        if not (scopes := scopes_of(point for point in points if point.counts)):
            continue
        accuracies = (point.data["accuracy"] for point in points if point.counts)
        errors = sorted(
            {key for each in accuracies for key in each if "error" in key and each[key]}
        )
        figure, panels = chart.new_figure(len(scopes) + len(errors))
        for axes, scope in zip(panels, scopes, strict=False):
            axes.set(title=scope, ylabel="Median time (ms)", yscale="log")
            draw(run, axes, row, scope, time_of)
            mark_crossover(axes, row, scope)
        title = "accuracy" if all(map(has_truth, row.records)) else "distance from our reference"
        for axes, key in zip(panels[len(scopes) :], errors, strict=True):
            axes.set(title=f"{title},\nwrong results included", ylabel=key, yscale="log")
            draw(run, axes, row, scopes[0], error_reader(key))
        for axes in panels:
            chart.log_ticks(axes.yaxis)
        chart.legend(run, figure, points, lines=bool(row.values))
        chart.note_left_out(figure, points)
        first = row.records[0]
        caption = f"Time by {row.axis} in {row.title}. {first.data['about']}".strip()
        name = "-".join(filter(None, ["sweep", first.case, row.axis.split()[0], row.where]))
        yield Chart(name, first.problem, caption, figure)
