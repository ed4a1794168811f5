"""GenZ-ICP's odometry, which weighs planes against points for the sake of corridors."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from genz_icp.pybind import genz_icp_pybind as genz

THREADED = True
# By tuning, coarse to fine: the voxel size, and the points that it thins a scan to.
SETTINGS = [(1.0, 1000), (0.6, 2000), (0.3, 2000)]
TUNINGS = range(1, len(SETTINGS) + 1)
CORES = sorted(os.sched_getaffinity(0))


def make_track(case: Any) -> Callable[[Any], Any]:
    # It has no setting for its threads, so they are all held to that many cores.
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), CORES[: case.threads])
    config = genz._GenZConfig()
    config.deskew = False
    config.voxel_size, config.desired_num_voxelized_points = SETTINGS[case.tuning - 1]
    odometry = genz._GenZICP(config)
    odometry._set_terminal_status_enabled(False)

    def track(scan: Any) -> Any:
        odometry._register_frame(genz._Vector3dVector(scan.astype(np.float64)))
        return odometry._last_pose()

    return track
