"""KISS-ICP's registration of one scan to a voxel map, thinned as its own pipeline thins them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from kiss_icp.pybind import kiss_icp_pybind as kiss

THREADED = True
# By tuning, coarse to fine: the voxel size, and the guess's expected error, both in metres.
SETTINGS = [(1.0, 2.0), (1.0, 0.5), (0.5, 2.0), (0.5, 0.5), (0.25, 0.5), (0.1, 0.3)]
TUNINGS = range(1, len(SETTINGS) + 1)


def make_ndt(case: Any) -> Callable[[Any, Any, Any], Any]:
    voxel, sigma = SETTINGS[case.tuning - 1]
    registration = kiss._Registration(500, 1e-4, case.threads)

    def thin(points: Any, leaf: float) -> Any:
        return kiss._voxel_down_sample(kiss._Vector3dVector(points.astype(np.float64)), leaf)

    def build(target: Any) -> Any:
        voxels = kiss._VoxelHashMap(voxel, 1e4, 20)
        voxels._add_points(thin(target, 0.5 * voxel))
        return voxels

    kept = build(case.target) if case.fixed_target else None

    def align(target: Any, source: Any, guess: Any) -> Any:
        voxels = build(target) if kept is None else kept
        points = thin(source, 1.5 * voxel)
        return registration._align_points_to_map(points, voxels, guess, 3 * sigma, sigma / 3)

    return align
