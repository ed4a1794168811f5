"""Figures at the size that the paper prints them, and the paper's names for things."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

TEXT_WIDTH, COLUMN_WIDTH = 7.0, 3.36  # inches
SMALL_PRINT = {
    "font.size": 7,
    "axes.titlesize": 7.5,
    "lines.markersize": 3.2,
    "lines.linewidth": 1.0,
    "lines.markeredgewidth": 0.8,
}
JOBS = {
    "ndt-pair": "Registration",
    "track-kitti": "Tracking",
    "canny-4k": "Edges",
    "lcm-frame": "Infrared",
    "add-20m": "Point add",
}
NAMES = {
    "cpu": "Tuned CPU code",
    "cuda": "Tuned GPU code",
    "pcl": "PCL",
    "opencv": "OpenCV",
    "opencv_pip": "OpenCV's wheel",
    "npp": "NPP",
    "kornia_rs": "kornia-rs",
    "cucim": "cuCIM",
    "cupy": "CuPy",
    "pytorch": "PyTorch",
    "top_hat": "Top-hat",
    "kiss_icp": "KISS-ICP",
    "genz_icp": "GenZ-ICP",
}


def row_of_panels(
    count: int, height: float, width: float = TEXT_WIDTH, **options: object
) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False, **options)[0])


def legend_below(figure: Figure) -> None:
    """One entry for each label that any panel has."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncol": max(len(entries), 1)}
    figure.legend(entries.values(), entries.keys(), **place)


def say_not_measured(axes: Axes, words: str = "not measured:\nneeds a GPU") -> None:
    axes.set(xticks=[], yticks=[])
    place = {"ha": "center", "va": "center", "transform": axes.transAxes}
    axes.text(0.5, 0.5, words, color="#666666", **place)
