"""KISS-ICP's odometry, and its registration of one scan, thinned as its own pipeline thins it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from kiss_icp.pybind import kiss_icp_pybind as kiss

THREADED = True
# By tuning, coarse to fine: the voxel size, and the guess's expected error, both in metres.
SETTINGS = [(1.0, 2.0), (1.0, 0.5), (0.5, 2.0), (0.5, 0.5), (0.25, 0.5), (0.1, 0.3)]
ODOMETRY_VOXELS = [3.0, 2.0, 1.5, 1.0, 0.7, 0.5]  # its own default is 1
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


def make_track(case: Any) -> Callable[[Any], Any]:
    from kiss_icp.config import load_config
    from kiss_icp.kiss_icp import KissICP

    config = load_config(None)
    config.data.deskew = False
    config.mapping.voxel_size = ODOMETRY_VOXELS[case.tuning - 1]
    config.registration.max_num_threads = case.threads
    odometry = KissICP(config)

    def track(scan: Any) -> Any:
        odometry.register_frame(scan.astype(np.float64), np.empty(0))
        return odometry.last_pose

    return track
