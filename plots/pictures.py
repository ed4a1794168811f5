"""The results themselves, from the cases that have `"curves": "picture"`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from plots.looks import PALETTE
from plots.model import Record, Run
from plots.paper.page import say_not_measured

MARK, GROUND = "#D55E00", "#555555"
PROBLEMS = ("ndt", "track", "add", "edge", "lcm")
CASES = [f"{problem}-picture" for problem in PROBLEMS]
Curves = dict[str, list[float]]


@dataclass(frozen=True)
class Picture:
    curve: str
    title: str
    draw: Callable[[Axes], None]

    def figure(self) -> Figure:
        figure = Figure((3.6, 2.7), layout="constrained")
        self.draw(figure.add_subplot())
        return figure


def curves_of(record: Record) -> Curves:
    verified = (point for point in record.points if point.counts)
    return next((point.data["curves"] for point in verified if point.data.get("curves")), {})


def pixels(record: Record, curve: str) -> NDArray[np.float64]:
    return np.reshape(curves_of(record)[curve], (-1, int(record.axes["width"]) or 1920))


def show_image(record: Record, curve: str, colours: str, axes: Axes) -> None:
    axes.imshow(pixels(record, curve), cmap=colours, interpolation="none")
    axes.set_axis_off()


def show_direction(record: Record, axes: Axes) -> None:
    """Paler where the gradient is weak, since its direction there is noise."""
    magnitude = pixels(record, "picture_magnitude")
    strength = np.clip(magnitude / max(float(np.percentile(magnitude, 90)), 1), 0, 1)
    colours = ListedColormap(PALETTE[:4])
    sectors = pixels(record, "picture_direction") / 45
    axes.imshow(sectors, cmap=colours, vmin=-0.5, vmax=3.5, alpha=strength, interpolation="none")
    keys = [Patch(color=PALETTE[sector], label=f"{45 * sector}°") for sector in range(4)]
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 0}
    axes.legend(handles=keys, ncol=4, handlelength=0.8, columnspacing=0.8, **place)
    axes.set_axis_off()


def show_targets(record: Record, axes: Axes) -> None:
    show_image(record, "picture_input", "gray", axes)
    boxes = curves_of(record)["picture_boxes"]
    for left, top, width, height in zip(*(boxes[start::4] for start in range(4)), strict=True):
        corner = left - 4.5, top - 4.5
        axes.add_patch(Rectangle(corner, width + 8, height + 8, fill=False, color=MARK))


def show_from_above(record: Record, ground: str, marked: str, axes: Axes) -> None:
    curves = curves_of(record)
    for name, colour in ((ground, GROUND), (marked, MARK)):
        size = 4 if name == "path" else 2
        axes.plot(curves[f"{name}_x"], curves[f"{name}_y"], ".", color=colour, ms=size, mew=0)
    # A lidar's few farthest returns would leave the rest as a blot.
    (left, right), (low, high) = (np.percentile(curves[f"{ground}_{a}"], (1.5, 98.5)) for a in "xy")
    axes.set(xlim=(left - 3, right + 3), ylim=(low - 5, high + 5), aspect="equal")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.grid(False)


def pictures_of(record: Record) -> Iterator[Picture]:
    image, above = partial(show_image, record), partial(show_from_above, record)
    method = str(record.axes.get("method")).upper()
    # Each with a curve that it needs.
    pictures: dict[str, list[tuple[str, str, Callable[[Axes], None]]]] = {
        "ndt": [
            ("before_x", "Two scans from above, at the guess", partial(above, "target", "before")),
            ("after_x", "The same scans, registered", partial(above, "target", "after")),
        ],
        "track": [("path_x", "A tracked path over its map", partial(above, "map", "path"))],
        "add": [
            ("after_x", "A scan, and the same with an offset", partial(above, "before", "after"))
        ],
        "edge": [
            ("picture_input", "An image", partial(image, "picture_input", "gray")),
            (
                "picture_magnitude",
                "Its gradient's magnitude",
                partial(image, "picture_magnitude", "cividis"),
            ),
            ("picture_direction", "Its gradient's direction", partial(show_direction, record)),
            ("picture_edges", "Its edges", partial(image, "picture_edges", "gray_r")),
        ],
        "lcm": [
            ("picture_map", f"{method}'s contrast map", partial(image, "picture_map", "cividis")),
            ("picture_boxes", "An infrared frame, with its targets", partial(show_targets, record)),
        ],
    }
    for curve, title, draw in pictures.get(record.problem, []):
        if curve in curves_of(record):
            yield Picture(curve, title, draw)


def pictures(runs: list[Run]) -> list[Picture]:
    """For each problem, from the run that has the most."""
    found = []
    for problem in PROBLEMS:
        records = (r for run in runs for r in run.records if r.problem == problem)
        choices: list[list[Picture]] = [[], *(list(pictures_of(record)) for record in records)]
        found.extend(sorted(choices, key=len, reverse=True)[0])
    return found


def overview(run: Run, width: float) -> Figure:
    """What each algorithm gives, for the paper and the README."""
    records = (record for case in CASES for record in run.cases.get(case, [])[:1])
    found = {(r.problem, each.curve): each.draw for r in records for each in pictures_of(r)}
    shown = {
        "Registration: before": ("ndt", "before_x"),
        "Tracking: path and map": ("track", "path_x"),
        "Edges: input": ("edge", "picture_input"),
        "Infrared: contrast map": ("lcm", "picture_map"),
        "Registration: after": ("ndt", "after_x"),
        "Point add: before and after": ("add", "after_x"),
        "Edges: result": ("edge", "picture_edges"),
        "Infrared: targets found": ("lcm", "picture_boxes"),
    }
    figure = Figure((width, 0.39 * width), layout="constrained")
    grid = figure.subplots(2, 4, width_ratios=(1.3, 1.3, 1, 1))
    for axes, (title, key) in zip(grid.flat, shown.items(), strict=True):
        found.get(key, partial(say_not_measured, words="not measured"))(axes)
        axes.set_anchor("N")
        axes.set_title(title)
        axes.set_axis_off()
    return figure


def side_by_side(shown: list[Picture]) -> Figure:
    lines = -(-len(shown) // 4)
    figure = Figure((11, 2.4 * lines), layout="constrained")
    for index, picture in enumerate(shown, 1):
        axes = figure.add_subplot(lines, 4, index, title=picture.title)
        picture.draw(axes)
    return figure
