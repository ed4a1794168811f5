#pragma once

#include <array>

#include "ndt/solution.hpp"

namespace voxpix::ndt::detail {

struct Inputs {
  std::size_t source_size;
  std::size_t target_size;
  Counts counts;
};

/// A direction with so little curvature that the voxels' grid alone might explain it. Open ground
/// with a few trees has such directions too, so only a look to either side can tell.
struct SoftDirection {
  Vector6 stride;  // about the source's origin
  std::array<Pose, 2> aside;
};

/// A result whose soft directions have yet to be probed.
struct Assessment : Result {
  std::array<SoftDirection, 6> soft;  // the softest first
  int soft_count = 0;
};

/// Gives a solve that ended at `level` its quality figures and its status.
Assessment assess(const Solution& solution, const Inputs& inputs, const Parameters& parameters,
                  int level);

}  // namespace voxpix::ndt::detail
