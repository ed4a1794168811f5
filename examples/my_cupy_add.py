"""A plug-in with a CuPy kernel, which is compiled once, outside the clock."""

from collections.abc import Callable
from typing import Any

import cupy

DEVICE = "cuda"


def make_add(case: Any) -> Callable[[Any, Any], Any]:
    shift = cupy.ElementwiseKernel("float32 offset", "float32 value", "value += offset", "shift")
    offset = cupy.asarray(case.offset, cupy.float32)
    return lambda points, _: shift(offset, points)
