#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "files/cloud.hpp"

namespace voxpix::cli {

struct NdtOptions : AlgorithmOptions {
  std::string target;
  std::string source;
  std::string output;
  std::string guess;
  std::vector<double> voxel_sizes;  // empty, like the zero below, for the library's default
  std::string neighbours = "faces";
  int max_iterations = 0;
  std::optional<double> downsample;
  double search_radius = -1;  // negative for no search
  datasets::CloudOptions reading;
};

ExitStatus run_ndt(const NdtOptions& options);

}  // namespace voxpix::cli
