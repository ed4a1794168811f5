#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <voxpix/pose.hpp>

namespace voxpix::cli {

using Places = std::vector<std::array<double, 3>>;

std::string kitti_line(const Pose& pose);
/// The time is the file's name if that is a time stamp, and else `index`.
std::string tum_line(const Pose& pose, const std::filesystem::path& scan, std::size_t index);

/// From above: the map in grey, darker where more voxels stand on one another, and the path in red
/// from a green dot.
void write_path_picture(const std::filesystem::path& file, const Places& map, const Places& path,
                        double voxel_size);

}  // namespace voxpix::cli
