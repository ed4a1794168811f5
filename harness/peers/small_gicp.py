"""small_gicp's GICP and voxelised GICP, with the thinning and the covariances inside the clock."""

from collections.abc import Callable
from typing import Any

import numpy as np
import small_gicp

THREADED = True
# By tuning, coarse to fine: the thinning's cube, and VGICP's voxel or None for GICP.
SETTINGS = [(1.0, None), (0.5, 2.0), (0.5, None), (0.25, 1.0), (0.25, None), (0.1, None)]
TUNINGS = range(1, len(SETTINGS) + 1)


def make_ndt(case: Any) -> Callable[[Any, Any, Any], Any]:
    leaf, voxel = SETTINGS[case.tuning - 1]

    def prepare(points: Any) -> Any:
        return small_gicp.preprocess_points(points, leaf, num_threads=case.threads)

    def build(target: Any) -> Any:
        cloud, tree = prepare(target)
        if voxel is None:
            return cloud, tree
        voxels = small_gicp.GaussianVoxelMap(voxel)
        voxels.insert(cloud)
        return (voxels,)

    kept = build(case.target) if case.fixed_target else None

    def align(target: Any, source: Any, guess: Any) -> Any:
        model, *tree = kept or build(target)
        options = {"init_T_target_source": guess, "num_threads": case.threads}
        return small_gicp.align(model, prepare(source)[0], *tree, **options).T_target_source

    return align


def make_track(case: Any) -> Callable[[Any], Any]:
    """Each scan to a Gaussian voxel map that grows, from the last motion repeated."""
    leaf, voxel = SETTINGS[case.tuning - 1]
    model = small_gicp.GaussianVoxelMap(voxel or max(2 * leaf, 0.5))
    pose, motion = np.eye(4), np.eye(4)

    def track(scan: Any) -> Any:
        nonlocal pose, motion
        cloud, _ = small_gicp.preprocess_points(scan, leaf, num_threads=case.threads)
        if model.size() > 0:
            options = {"init_T_target_source": pose @ motion, "num_threads": case.threads}
            last, pose = pose, small_gicp.align(model, cloud, **options).T_target_source
            motion = np.linalg.inv(last) @ pose
        model.insert(cloud, pose)
        return pose

    return track
