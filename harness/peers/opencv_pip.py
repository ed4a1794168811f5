"""cv2.Canny as OpenCV's own wheel has it, which on x86 is with Intel's IPP."""

from collections.abc import Callable
from typing import Any

import cv2.version  # which only the wheel has

THREADED = True


def make_edge(case: Any) -> Callable[..., Any]:
    cv2.setNumThreads(case.threads)

    def edge(image: Any, low: float, high: float, l2: bool, out: Any) -> Any:
        return cv2.Canny(image, low, high, edges=out, L2gradient=l2)

    return edge
