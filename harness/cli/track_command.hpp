#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "files/cloud.hpp"

namespace voxpix::cli {

struct TrackOptions : AlgorithmOptions {
  std::vector<std::string> scans;
  std::string output;
  std::string format = "kitti";
  std::string map;
  std::string guess;
  std::optional<double> search_radius;
  std::string save_map;
  std::string picture;
  std::vector<double> voxel_sizes;
  std::optional<double> leaf;
  std::optional<double> radius;
  bool ignores_times = false;
  datasets::CloudOptions reading;
};

ExitStatus run_track(const TrackOptions& options);

}  // namespace voxpix::cli
