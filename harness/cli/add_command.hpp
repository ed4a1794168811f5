#pragma once

#include <string>

#include "cli/command.hpp"
#include "files/cloud.hpp"

namespace voxpix::cli {

struct AddOptions : AlgorithmOptions {
  std::string cloud;
  std::string output;
  std::string offset = "2,3,4";
  datasets::CloudOptions reading;
};

ExitStatus run_add(const AddOptions& options);

}  // namespace voxpix::cli
