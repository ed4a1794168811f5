"""What Python adds to a call on arrays that are on the GPU:  python python/benchmark.py

The baseline is the C++ call on prepared addresses, with its output already allocated.
"""

import importlib.util
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import voxpix
from voxpix import _native
from voxpix._arrays import as_array
from voxpix._views import view_image, view_points

Call = Callable[[], object]
UPLOADS: dict[str, Callable[[Any, Any], Any]] = {
    "torch": lambda torch, data: torch.from_numpy(data).cuda(),
    "cupy": lambda cupy, data: cupy.asarray(data),
    "jax": lambda jax, data: jax.device_put(data),
}


def microseconds(calls: tuple[Call, Call], wait: Call) -> list[float]:
    """The median time of each call until the GPU is done. They take turns."""
    samples: list[list[int]] = [[], []]
    for _ in range(2000):
        for call, times in zip(calls, samples, strict=True):
            start = time.perf_counter_ns()
            call()
            wait()
            times.append(time.perf_counter_ns() - start)
    return [statistics.median(times) / 1000 for times in samples]


def measure(library: str) -> None:
    upload = partial(UPLOADS[library], importlib.import_module(library))
    random = np.random.default_rng(1)
    pixels = random.integers(100, 110, (512, 640), np.uint8)
    pixels[200:203, 300:303] = 250
    a, b = random.uniform(-10, 10, (2, 10000))
    cloud = np.column_stack([a, b, np.sin(a) + np.sin(b)]).astype(np.float32)
    image, edges, points, moved = map(upload, (pixels, pixels, cloud, cloud))
    frame, out = view_image(as_array(image))[1], as_array(edges).address
    scan, moving = (view_points(as_array(each))[1] for each in (points, moved))

    canny = voxpix.edge.Detector(voxpix.edge.Parameters(50, 150))
    infrared, adder, ndt = voxpix.lcm.Detector(), voxpix.add.Adder(), voxpix.ndt.Registration()
    ndt.set_target(points)
    guess = np.eye(4)
    bare_canny = partial(_native.edge_detect, canny._handle, frame, out, 0, 0, 0, 0)
    pairs: dict[str, tuple[Call, Call]] = {
        "canny": (lambda: voxpix.canny(image, 50, 150), bare_canny),
        "edge.Detector.detect": (lambda: canny.detect(image), bare_canny),
        "find_targets": (
            lambda: voxpix.find_targets(image),
            partial(_native.lcm_detect, infrared._handle, frame, 0),
        ),
        "add.Adder.apply": (
            partial(adder.apply, moved, library != "jax"),
            partial(_native.add_apply, adder._handle, moving),
        ),
        "ndt.Registration.align": (
            lambda: ndt.align(points, guess),
            partial(_native.ndt_align, ndt._handle, scan, guess.tobytes(), 0),
        ),
    }
    for name, calls in pairs.items():
        python, bare = microseconds(calls, partial(_native.edge_wait, canny._handle))
        print(
            f"{library:6} {name:24} {python:7.1f} µs, bare {bare:6.1f}, added {python - bare:6.1f}"
        )


if __name__ == "__main__":
    for each in filter(importlib.util.find_spec, UPLOADS):
        measure(each)
