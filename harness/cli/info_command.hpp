#pragma once

#include <string>

#include "cli/command.hpp"
#include "files/cloud.hpp"

namespace voxpix::cli {

struct InfoOptions {
  std::string file;
  datasets::CloudOptions reading;
  bool json = false;
};

ExitStatus run_info(const InfoOptions& options);

}  // namespace voxpix::cli
