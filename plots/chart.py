"""What all figures share: sizes, each variant's colour and marker, intervals and tick labels."""

import io
import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from plots import text
from plots.model import Point, Run, Series, grouped, series_of
from plots.stats import Estimate

matplotlib.rcdefaults()  # a user's own matplotlibrc must not change the report
matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "lines.markersize": 5,
        "lines.linewidth": 1.3,
        "text.parse_math": False,  # a name with dollar signs stays text
        "svg.fonttype": "none",
        "svg.hashsalt": "voxpix",  # or else ids are random
        "pdf.fonttype": 42,
    }
)
WIDTH = 9.0  # inches
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}

# Okabe and Ito's palette and, for other variants, Paul Tol's muted one: both colour-blind safe.
LOOKS = {
    "cuda": ("#009E73", "o"),
    "cpu": ("#0072B2", "s"),
    "pcl_gpu": ("#E69F00", "D"),
    "thrust": ("#56B4E9", "v"),
    "pcl": ("#D55E00", "^"),
    "opencv": ("#CC79A7", "P"),
    "npp": ("#000000", "X"),
    "reference": ("#888888", "h"),
    "cuda_tile": ("#882255", "d"),
}
SPARE_COLOURS = ("#332288", "#999933", "#CC6677", "#117733", "#AA4499")
SPARE_MARKERS = "<>pd*"


@dataclass(frozen=True)
class Chart:
    name: str  # unique in the report
    section: str  # a problem's name, or one of report.SECTIONS
    caption: str
    figure: Figure

    def render(self, kind: str) -> bytes:
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, metadata=UNDATED[kind], bbox_inches="tight")
        return file.getvalue()


def new_figure(panels: int, height: float = 3.2, **sharing: bool) -> tuple[Figure, list[Axes]]:
    """A figure with up to three panels in a row, each `height` inches high."""
    columns = 2 if panels == 4 else min(panels, 3)
    rows = math.ceil(panels / columns)
    figure = Figure((WIDTH if columns > 1 else WIDTH * 0.65, height * rows), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in grid[panels:]:
        spare.remove()
    return figure, grid[:panels]


def style(run: Run, series: Series) -> dict[str, Any]:
    """Arguments for Axes.plot. A threaded variant on one thread is hollow and dashed."""
    if series.variant in LOOKS:
        colour, marker = LOOKS[series.variant]
    else:
        index = [name for name in run.variants if name not in LOOKS].index(series.variant)
        colour = SPARE_COLOURS[index % len(SPARE_COLOURS)]
        marker = SPARE_MARKERS[index % len(SPARE_MARKERS)]
    alone = series.processor == "threaded" and series.threads == 1
    return {
        "color": colour,
        "marker": marker,
        "markerfacecolor": "white" if alone else colour,
        "linestyle": "--" if alone else "-",
        "zorder": 3 if series.role in ("ours", "plugin") else 2,
    }


def whiskers(estimates: Sequence[Estimate]) -> list[list[float]]:
    """The `xerr` or `yerr` of Axes.errorbar."""
    return [
        [each.value - (each.low or each.value) for each in estimates],
        [(each.high or each.value) - each.value for each in estimates],
    ]


def log_ticks(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis; call it after plotting."""
    low, high = axis.get_view_interval()
    if high / low > 3:
        axis.set_major_locator(LogLocator(subs=(1,) if high / low > 60 else (1, 2, 5)))
    else:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_major_formatter(FuncFormatter(lambda value, _: short(value)))
    axis.set_minor_formatter(NullFormatter())


def short(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else text.setting(float(f"{value:.6g}"))


def wrapped(label: str, width: int = 40) -> str:
    return textwrap.fill(text.one_line(label), width)


def legend(run: Run, figure: Figure, points: Iterable[Point], lines: bool = True) -> None:
    """To the right of the panels, for the series that have a point that counts."""
    shown = series_of(point for point in points if point.counts)
    unlined = {} if lines else {"linestyle": "none"}
    handles = [Line2D([], [], **style(run, each) | unlined) for each in shown]
    box = figure.legend(handles, [" "] * len(shown), loc="center left", bbox_to_anchor=(1, 0.5))
    # Named afterwards, since legend() drops a name that starts with an underscore.
    for label, series in zip(box.get_texts(), shown, strict=True):
        label.set_text(str(series))


def note_left_out(figure: Figure, points: Iterable[Point]) -> None:
    """Names, under the panels, the variants that lack points there."""
    absent = grouped((p for p in points if not p.counts), lambda point: point.absence[0])
    notes = [
        f"{word.capitalize()}: {', '.join(dict.fromkeys(p.series.variant for p in group))}."
        for word, group in absent.items()
    ]
    if notes:
        note = wrapped("Some points are left out. " + " ".join(notes), 110)
        figure.text(0.01, 0, note, va="top", color="#555555", fontsize=8)
