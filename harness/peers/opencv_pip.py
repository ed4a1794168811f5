"""cv2.Canny as OpenCV's own wheel has it, which on x86 is with Intel's IPP."""

from collections.abc import Callable
from typing import Any

import cv2.version  # which only the wheel has

THREADED = True
PARAMETERS = ["colour", "blur"]


def make_edge(case: Any) -> Callable[..., Any]:
    cv2.setNumThreads(case.threads)
    size, blurred = int(case.blur), None

    def edge(image: Any, low: float, high: float, l2: bool, out: Any) -> Any:
        nonlocal blurred
        if size:
            image = blurred = cv2.GaussianBlur(image, (size, size), 0, dst=blurred)
        return cv2.Canny(image, low, high, edges=out, L2gradient=l2)

    return edge
