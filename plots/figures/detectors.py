"""Each infrared detector's share of the targets, against its false alarms."""

from collections.abc import Iterator

from matplotlib.axes import Axes

from plots import chart
from plots.chart import Chart
from plots.model import Json, Record, Run, grouped

RATES = {
    "false_targets_a_frame": "False targets a frame, over all frames",
    "false_targets_an_empty_frame": "False targets in a frame that has no true one",
}
COLOURS = {"cfar": "#009E73", "mpcm": "#0072B2", "lcm": "#E69F00"}


def swept(record: Record) -> Json | None:
    """The point that holds our method's curves."""
    found = (p.data for p in record.points if "false_targets_a_frame" in p.data.get("curves", {}))
    return next(found, None)


def draw_ours(axes: Axes, record: Record, point: Json, rate: str) -> None:
    curves, accuracy = point["curves"], point["accuracy"]
    name, colour = record.label or record.axes["method"], COLOURS[record.axes["method"]]
    axes.plot(curves[rate], [100 * pd for pd in curves["pd"]], color=colour, label=name)
    axes.plot(accuracy[rate], 100 * accuracy["pd"], "o", color=colour)


def draw_others(run: Run, axes: Axes, record: Record, rate: str) -> None:
    """A mark for each tuning, also if it missed the case's bar."""
    scored = (p for p in record.points if "min_pd" in p.data.get("accuracy", {}))
    for points in grouped(scored, lambda point: point.series.variant).values():
        marks = sorted({(p.data["accuracy"][rate], 100 * p.data["accuracy"]["pd"]) for p in points})
        series = points[0].series
        name = f"{series.role} {series.variant}"
        axes.plot(*zip(*marks, strict=True), label=name, **chart.style(run, series))


def make(run: Run) -> Iterator[Chart]:
    for case, records in run.cases.items():
        curves = [(record, point) for record in records if (point := swept(record))]
        same_frames = grouped(curves, lambda each: each[0].data["input"]["hash"])
        for number, group in enumerate(same_frames.values(), 1):
            first, accuracy = group[0][0], group[0][1]["accuracy"]
            rates = [rate for rate in RATES if accuracy.get(rate) is not None]
            if not rates or accuracy.get("pd") is None:
                continue
            figure, panels = chart.new_figure(len(rates))
            for axes, rate in zip(panels, rates, strict=True):
                for record, point in group:
                    draw_ours(axes, record, point, rate)
                draw_others(run, axes, first, rate)
                axes.set_xscale("symlog", linthresh=0.1, linscale=0.5)
                axes.set(xlabel=RATES[rate], ylabel="Targets found (%)", ylim=(0, 102))
                axes.set_xlim(left=-0.02)
                axes.xaxis.set_major_formatter("{x:g}")
            panels[-1].legend(loc="lower right")
            caption = (
                f"Targets found against false alarms in {case}, as the threshold changes. A dot "
                f"is one of our methods at the case's own threshold. {first.data['about']}"
            )
            suffix = f"-{number}" if len(same_frames) > 1 else ""
            yield Chart(f"detection-{case}{suffix}", first.problem, caption.strip(), figure)
