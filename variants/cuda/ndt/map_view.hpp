#pragma once

#include <cstdint>

#include "ndt/voxel.hpp"

namespace voxpix::ndt::detail {

/// An entry of a level's hash table. All zero is empty.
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

/// Where cells go in a table of 2^bits slots. Neighbours along x lie side by side, and so share a
/// cache line. The steps along y and z are the plastic number's fractions of the table, which
/// spread the rows of a plane or a volume evenly.
struct TableLayout {
  TableLayout() = default;
  explicit TableLayout(int slot_bits)
      : bits(slot_bits),
        mask((1U << bits) - 1),
        along_y(0xc13fa9a9U >> (32 - bits)),
        along_z(0x91e10da5U >> (32 - bits)),
        probe_step(0x6a09e667U >> (32 - bits) | 1) {}

  /// It is linear, so a neighbour's place is one addition away.
  VOXPIX_HD std::uint32_t place_of(CellKey key) const {
    return field_of(key, 0) + along_y * field_of(key, 1) + along_z * field_of(key, 2);
  }

  VOXPIX_HD std::uint32_t first_slot(int level, std::uint32_t place) const {
    return static_cast<std::uint32_t>(level) << bits | (place & mask);
  }
  VOXPIX_HD std::uint32_t next_slot(std::uint32_t slot) const {
    return (slot & ~mask) | ((slot + probe_step) & mask);
  }

  int bits = 0;
  std::uint32_t mask = 0;
  std::uint32_t along_y = 0;
  std::uint32_t along_z = 0;
  std::uint32_t probe_step = 0;  // long, to leave a taken row, and odd, to reach every slot
};

/// A map in device memory.
struct MapView {
  Slot* slots;  // a table for each level, one after another
  Voxel* voxels;
  MapCounters* counters;
  TableLayout table;

  VOXPIX_HD std::uint32_t first_slot(int level, CellKey key) const {
    return table.first_slot(level, table.place_of(key));
  }
};

}  // namespace voxpix::ndt::detail
