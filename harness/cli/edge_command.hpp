#pragma once

#include <string>

#include <voxpix/edge_types.hpp>

#include "cli/command.hpp"

namespace voxpix::cli {

struct EdgeOptions {
  AlgorithmOptions algorithm;
  edge::Parameters parameters;
  std::string image;
  std::string output;
  std::string magnitude;  // each map is saved if it has a path
  std::string direction;
  std::string dx;
  std::string dy;
  bool colour = false;
};

ExitStatus run_edge(const EdgeOptions& options);

}  // namespace voxpix::cli
