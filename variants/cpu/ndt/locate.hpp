#pragma once

#include "ndt/placement.hpp"
#include "ndt/thinning.hpp"

namespace voxpix::ndt::detail {

/// The cell of each of a few points, and its place there.
struct alignas(64) Located {
  static constexpr int kCapacity = 256;

  CellKey keys[kCapacity];  // kNoCell for a point to drop, or kOutOfReach
  int steps[3][kCapacity];  // from the cell's centre
};

// Both use the widest vectors that this CPU has, on at most Located::kCapacity points.

/// The points from `first`, in the sweep's grid.
void locate(const Sweep& sweep, std::size_t first, int count, Located& located);

/// The points that go into a map, at one of its levels.
void locate(PointView points, const Placement& placement, const Levels& levels, int level,
            Located& located);

}  // namespace voxpix::ndt::detail
