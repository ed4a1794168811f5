"""kornia-rs's Canny on the GPU, which gives OpenCV's bits."""

from typing import Any

import cupy
import kornia_rs

DEVICE = "cuda"


def edge(image: Any, low: float, high: float, l2: bool) -> Any:
    view = kornia_rs.image.Image.from_dlpack(cupy.ascontiguousarray(image).reshape(*image.shape, 1))
    return kornia_rs.imgproc.canny(view, low, high, l2)
