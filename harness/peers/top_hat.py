"""The usual first try at small infrared targets: a 9 x 9 top-hat, above its mean + k sigma."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

ABOUT = "another method, written by us from OpenCV's calls"
THREADED = True
TUNINGS = [20, 14, 10, 7, 5]  # k


def make_lcm(case: Any) -> Callable[..., Any]:
    cv2.setNumThreads(case.threads)
    square = np.ones((9, 9), np.uint8)

    def detect(frame: Any, out: Any) -> Any:
        hat = cv2.morphologyEx(frame, cv2.MORPH_TOPHAT, square)
        mean, sigma = cv2.meanStdDev(hat)
        return cv2.compare(hat, mean.item() + case.tuning * sigma.item(), cv2.CMP_GT, out)

    return detect
