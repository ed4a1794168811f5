#pragma once

#include "problems/ndt/input.hpp"

namespace voxpix::harness {

struct Sequence {
  std::vector<PaddedPoints> scans;
  std::vector<Pose> truths;  // one a scan, in any one frame, or none
};

Sequence load_sequence(const Settings& settings);

}  // namespace voxpix::harness
