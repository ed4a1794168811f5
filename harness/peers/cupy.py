"""Point add and LCM, as a user of CuPy would write them."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import cupy
from cupyx.scipy import ndimage

ABOUT = "written by us from CuPy's calls"
DEVICE = "cuda"
AROUND = [(y, x) for y in range(3) for x in range(3) if (y, x) != (1, 1)]


def make_add(case: Any) -> Callable[[Any, Any], Any]:
    offset = cupy.asarray(case.offset, cupy.float32)
    return lambda points, _: cupy.add(points, offset, out=points)


def contrast(frame: Any, size: int) -> Any:
    height, width = frame.shape
    means = ndimage.uniform_filter(cupy.pad(frame, size, "edge"), size, mode="nearest")
    cells = (means[y * size :, x * size :][:height, :width] for y, x in AROUND)
    brightest = ndimage.maximum_filter(frame, size, mode="nearest")
    return brightest * brightest / reduce(cupy.maximum, cells, 1 / size**2)


def make_lcm(case: Any) -> Callable[[Any], Any]:
    if case.method != "lcm":
        raise NotImplementedError("it has only the method `lcm`")

    def detect(frame: Any) -> Any:
        frame = frame.astype(cupy.float32)
        best = reduce(cupy.maximum, (contrast(frame, int(size)) for size in case.cell_sizes))
        return best > best.mean() + case.k * best.std()

    return detect
