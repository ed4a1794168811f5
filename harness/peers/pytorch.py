"""Point add and LCM, as a user of PyTorch would write them."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import torch
from torch.nn import functional

ABOUT = "written by us from PyTorch's calls"
DEVICE = "cuda"
AROUND = [(y, x) for y in range(3) for x in range(3) if (y, x) != (1, 1)]


def make_add(case: Any) -> Callable[[Any, Any], Any]:
    offset = torch.tensor(case.offset, device="cuda")
    return lambda points, _: torch.as_tensor(points, device="cuda").add_(offset)


def contrast(frame: Any, size: int) -> Any:
    height, width = frame.shape[1:]
    means = functional.avg_pool2d(
        functional.pad(frame, [size + size // 2] * 4, "replicate"), size, 1
    )
    cells = torch.stack([means[:, y * size :, x * size :][:, :height, :width] for y, x in AROUND])
    brightest = functional.max_pool2d(frame, size, 1, size // 2)
    return brightest * brightest / cells.amax(0).clamp_min(1 / size**2)


def make_lcm(case: Any) -> Callable[[Any], Any]:
    if case.method != "lcm":
        raise NotImplementedError("it has only the method `lcm`")

    def detect(frame: Any) -> Any:
        frame = torch.as_tensor(frame, device="cuda").float()[None]
        best = reduce(torch.maximum, (contrast(frame, int(size)) for size in case.cell_sizes))[0]
        return best > best.mean() + case.k * best.std()

    return detect
