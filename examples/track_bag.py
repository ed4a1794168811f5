"""Lidar odometry on a ROS 2 bag's PointCloud2 topic. It prints a trajectory in TUM's format.

pip install rosbags scipy
python track_bag.py BAG TOPIC
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import voxpix
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

TYPES = dict(
    enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"], 1)
)  # as PointField numbers them
TIME_FIELDS = "t", "time", "timestamp", "offset_time"


def columns_of(cloud: Any) -> dict[str, Any]:
    order = ">" if cloud.is_bigendian else "<"
    shape, strides = (cloud.height, cloud.width), (cloud.row_step, cloud.point_step)
    return {
        field.name: np.ndarray(
            shape, order + TYPES[field.datatype], cloud.data, field.offset, strides
        ).ravel()
        for field in cloud.fields
    }


bag, topic = sys.argv[1:]
tracker = voxpix.ndt.Tracker()
with AnyReader([Path(bag)], default_typestore=get_typestore(Stores.LATEST)) as reader:
    connections = [each for each in reader.connections if each.topic == topic]
    if not connections:
        sys.exit(f"{bag} has no topic {topic}; it has {', '.join(reader.topics)}")
    for connection, _, data in reader.messages(connections):
        cloud = reader.deserialize(data, connection.msgtype)
        if cloud.width * cloud.height == 0:
            continue
        columns = columns_of(cloud)
        times = next((columns[name] for name in TIME_FIELDS if name in columns), None)
        result = tracker.track(np.column_stack([columns[axis] for axis in "xyz"]), times=times)
        stamp = f"{cloud.header.stamp.sec}.{cloud.header.stamp.nanosec:09}"
        print(stamp, *result.pose[:3, 3], *Rotation.from_matrix(result.pose[:3, :3]).as_quat())
        if not result.converged:
            print(f"{stamp}: {result.status}", file=sys.stderr)
