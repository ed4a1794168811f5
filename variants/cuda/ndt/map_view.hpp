#pragma once

#include <cstdint>

#include "ndt/voxel.hpp"

namespace voxpix::ndt::detail {

/// An entry of a level's hash table, which is probed linearly. All zero is empty.
struct alignas(16) Slot {
  CellKey key;
  unsigned points;
  unsigned voxel;  // kNoVoxel for a cell with too few points, or no spread
};

/// Voxel 0 is all zeros, so a kernel can fetch a missing neighbour without a branch.
constexpr unsigned kNoVoxel = 0;

struct MapCounters {
  unsigned dropped;
  unsigned candidates;  // cells with enough points, over all levels
  unsigned voxels[kMaxLevels];
};

/// A map in device memory.
struct MapView {
  Slot* slots;  // a table for each level, one after another
  Voxel* voxels;
  MapCounters* counters;
  int slot_bits;

  VOXPIX_HD std::uint32_t first_slot(int level, CellKey hash) const {
    return static_cast<std::uint32_t>(level) << slot_bits |
           static_cast<std::uint32_t>(hash >> (64 - slot_bits));
  }

  VOXPIX_HD std::uint32_t next_slot(std::uint32_t slot) const {
    const std::uint32_t within = (1U << slot_bits) - 1;
    return (slot & ~within) | ((slot + 1) & within);
  }
};

}  // namespace voxpix::ndt::detail
