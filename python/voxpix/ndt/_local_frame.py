"""Keeps clouds of doubles near an origin, since floats cannot hold UTM coordinates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Array, as_array
from .._native import InvalidArgument
from .._views import View, check_cloud, view_points

Doubles = NDArray[np.float64]

ZERO: Doubles = np.zeros(3)
_FAR = 1024  # past which floats are more than 0.1 mm apart
_SAMPLES = 4096


def _usable(points: Doubles) -> Doubles:
    usable: Doubles = points[np.isfinite(points).all(1) & points.any(1)]
    return usable


def _choose_origin(cloud: Array) -> Doubles:
    """The median of a sample, which stray points cannot drag, in whole metres."""
    sample = _usable(cloud.to_numpy(cloud.data[:: cloud.shape[0] // _SAMPLES + 1, :3]))
    if len(sample) == 0:
        sample = _usable(cloud.to_numpy(cloud.data[:, :3]))
    median: Doubles = np.round(np.median(sample, 0)) if len(sample) > 0 else ZERO
    return median if np.abs(median).max() > _FAR else ZERO


def view_locally(cloud: Array, name: str) -> tuple[Array, View, Doubles]:
    """Floats, their view, and their origin, which is `ZERO` itself unless they were moved."""
    check_cloud(cloud, name)
    origin = ZERO if cloud.dtype == "float32" else _choose_origin(cloud)
    if origin is not ZERO:
        points = cloud.data[:, :3]
        # (0, 0, 0) is a lidar's no-return. It stays so, and no other point may become it.
        is_return = (points[:, :1] != 0) | (points[:, 1:2] != 0) | (points[:, 2:] != 0)
        local = points - cloud.from_numpy(origin)
        local += 1e-30
        local *= is_return
        cloud = cloud.converted(local, "float32")
    return *view_points(cloud), origin


def as_poses(poses: Any, name: str, axes: int = 2) -> Doubles:
    """One 4×4 matrix of any library or, with three axes, several."""
    if axes == 2 and type(poses) is np.ndarray and poses.shape == (4, 4) and poses.dtype == float:
        return poses.copy()  # the usual case, which needs no conversion
    if isinstance(poses, list | tuple) and axes == 3:
        return np.reshape([as_poses(pose, name) for pose in poses], (-1, 4, 4))
    array = as_array(poses)
    if len(array.shape) != axes or array.shape[-2:] != (4, 4):
        wanted = "(4, 4)" if axes == 2 else "(guesses, 4, 4)"
        raise InvalidArgument(f"{name} must have the shape {wanted}, not {array.shape}")
    return np.array(array.to_numpy(array.data), np.float64)


def shifted(poses: Doubles, target_origin: Doubles, source_origin: Doubles, sign: int) -> Doubles:
    """Moves poses in place, into the local frames with the sign -1, and out of them with 1."""
    if target_origin is not ZERO or source_origin is not ZERO:
        poses[..., :3, 3] += sign * (target_origin - poses[..., :3, :3] @ source_origin)
    return poses
