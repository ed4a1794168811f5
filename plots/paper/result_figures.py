"""What the algorithms give, and how accurate that is beside the peers."""

from matplotlib.figure import Figure

from plots import chart
from plots.looks import Look, nth_look, variant_look
from plots.model import Run, grouped
from plots.paper.page import (
    COLUMN_WIDTH,
    NAMES,
    TEXT_WIDTH,
    legend_below,
    row_of_panels,
    say_not_measured,
)
from plots.paper.values import inputs_of
from plots.pictures import curves_of, overview
from plots.questions.accuracy import METHODS, RATES

SEQUENCES = {"kitti": "KITTI: a car", "hilti": "Hilti: hand-held", "street": "A generated street"}
FALSE_TARGETS = "false_targets_an_empty_frame"


def pictures(run: Run) -> Figure:
    return overview(run, TEXT_WIDTH)


def tracking(run: Run) -> Figure:
    records = inputs_of(run, "track-settings")
    records = [record for record in records if record.ran] or records
    figure, panels = row_of_panels(len(records), 1.7)
    for axes, record in zip(panels, records, strict=True):
        counted = (point for point in record.points if point.counts)
        for series, points in grouped(counted, lambda point: point.series).items():
            times = [point.time.value for point in points]
            errors = [100 * point.data["accuracy"]["step_error_m"] for point in points]
            style = chart.style(variant_look(run, series)._replace(hollow=series.role != "ours"))
            style |= {"linestyle": "none", "markersize": 4.5}
            axes.plot(times, errors, label=NAMES.get(series.variant, series.variant), **style)
        axes.set(title=SEQUENCES[record.axes["input"]], xscale="log", ylim=(0, None))
        axes.set(xlabel="Time per scan (ms)", ylabel="Median error of a step (cm)")
        chart.log_ticks(axes.xaxis)
        if not axes.lines:
            say_not_measured(axes, "not measured")
    legend_below(figure)
    return figure


def detection(run: Run) -> Figure:
    figure, (axes,) = row_of_panels(1, 1.9, COLUMN_WIDTH)
    records = {record.axes["method"]: record for record in inputs_of(run, "detectors")}

    def draw(name: str, look: Look, scores: list[tuple[float, float]]) -> None:
        if shown := [(false, 100 * found) for false, found in scores if false > 0]:
            axes.plot(*zip(*shown, strict=True), label=name, **chart.style(look))

    for index, method in enumerate(METHODS):
        curves = curves_of(records[method]) if method in records else {}
        scores = zip(curves.get(FALSE_TARGETS, []), curves.get("pd", []), strict=True)
        draw(method.upper(), nth_look(index), list(scores))
    points = records["lcm"].points if "lcm" in records else []
    peers = (p for p in points if p.counts and p.series.variant == "top_hat")
    top_hat = [(p.data["accuracy"][FALSE_TARGETS], p.data["accuracy"]["pd"]) for p in peers]
    draw(NAMES["top_hat"], Look("#000000", "D", hollow=True), top_hat)
    axes.set(xscale="log", ylim=(0, 104), ylabel="Targets found (%)")
    axes.set_xlabel(RATES[FALSE_TARGETS])
    chart.log_ticks(axes.xaxis)
    if axes.lines:
        axes.legend(loc="lower right")
    else:
        say_not_measured(axes, "not measured")
    return figure
