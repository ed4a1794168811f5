#pragma once

#include "cpu/ndt/voxel_map.hpp"
#include "ndt/motion.hpp"
#include "ndt/planes.hpp"

namespace voxpix::ndt::detail {

/// Source points relative to the rotation centre, by coordinate. Entries past `size` are zero.
struct alignas(64) Chunk {
  static constexpr int kCapacity = 256;

  float x[kCapacity];
  float y[kCapacity];
  float z[kCapacity];
  int size;
};

/// Uses the widest vectors that this CPU has. With `within_radius`, voxels whose mean is further
/// than one voxel size are left out.
Linearisation<float> score_chunk(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                                 const Level& level, bool within_radius);

/// Sets each point against its own voxel's plane.
PlaneSums<float> check_chunk(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                             const Level& level);

}  // namespace voxpix::ndt::detail
