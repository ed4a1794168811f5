#pragma once

#include <filesystem>
#include <vector>

#include <voxpix/pose.hpp>

namespace voxpix::datasets {

/// Reads a 4x4 matrix or KITTI's 3x4, row by row; a translation and a quaternion, with or without
/// TUM's time; or what `voxpix ndt` printed. Throws InvalidArgument, naming the file, unless
/// it is a rigid motion to within the rounding of its digits; that rounding is then taken out.
Pose read_pose(const std::filesystem::path& path);

/// One pose a line, as KITTI has them (3x4) or as TUM does (time, position, quaternion x y z w), or
/// a folder with one pose a file.
std::vector<Pose> read_trajectory(const std::filesystem::path& path);

}  // namespace voxpix::datasets
