#pragma once

#include <string>
#include <vector>

#include <voxpix/lcm_types.hpp>

#include "cli/command.hpp"

namespace voxpix::cli {

struct LcmOptions : AlgorithmOptions {
  std::vector<std::string> images;
  lcm::Parameters parameters;
  std::string mask;
  std::string map;
  std::string marked;
  bool csv = false;
};

ExitStatus run_lcm(const LcmOptions& options);

}  // namespace voxpix::cli
