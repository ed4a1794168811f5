"""cuCIM's Canny, which is scikit-image's on the GPU."""

from typing import Any

import cupy
from cucim.skimage import feature

ABOUT = "it interpolates between neighbours, and marks no border"
DEVICE = "cuda"
EXACT = False


def edge(image: Any, low: float, high: float, l2: bool) -> Any:
    if not l2:
        raise NotImplementedError("cucim has only the L2 norm")
    return feature.canny(image.astype(cupy.float32), 0, low, high, mode="nearest")
