#pragma once

#include <cstdint>

#include "ndt/voxel.hpp"

namespace voxpix::ndt::detail {

/// An entry of a level's hash table, which is probed linearly. All zero is empty.
struct alignas(16) Slot {
  CellKey key;
  unsigned cell;   // its index, from 1; with kChanged from an insert until its fit
  unsigned voxel;  // the same, or kNoVoxel for a cell with too few points, or no spread
};

/// Voxel 0 is all zeros, so a kernel can fetch a missing neighbour without a branch.
constexpr unsigned kNoVoxel = 0;
constexpr unsigned kChanged = 1U << 31;

struct MapCounters {
  unsigned dropped;
  unsigned voxels[kMaxLevels];
  unsigned cells[kMaxLevels];
  unsigned all_cells;
  unsigned changed;  // so far in this insert
  unsigned to_fit;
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
