"""Registers two LAS or LAZ clouds in metres, which may be in UTM, and writes the moved source.

pip install "laspy[lazrs]"
python register_las.py TARGET SOURCE ALIGNED
"""

import sys

import laspy
import voxpix

target_file, source_file, aligned_file = sys.argv[1:]
target, source = laspy.read(target_file), laspy.read(source_file)

points = source.xyz  # doubles, with the file's scales and offsets applied
result = voxpix.register(target.xyz, points)
print(result)
if not result.converged:
    sys.exit(f"the pose cannot be trusted: {result.status}")

source.xyz = points @ result.pose[:3, :3].T + result.pose[:3, 3]
source.write(aligned_file)
