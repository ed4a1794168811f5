#pragma once

#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "problems/problem.hpp"

namespace voxpix::harness {

/// The choices of the `input` axis, the default first.
std::vector<std::string> edge_input_names();

/// Throws InvalidArgument if the frames would be too large for the library, or for their picture.
void check_edge_frames(const Settings& settings);

/// The frames that the settings describe, one below another.
cv::Mat load_edge_frames(const Settings& settings);

std::unique_ptr<Workload> load_edge_workload(const Settings& settings);

}  // namespace voxpix::harness
