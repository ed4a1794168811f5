#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "ndt/linear.hpp"
#include "ndt/plan.hpp"

namespace voxpix::ndt::detail {

/// A cell's three indices in 21 bits each. A neighbour's key is this one's plus a constant.
using CellKey = unsigned long long;

constexpr CellKey kNoCell = 0;
constexpr int kCellBias = 1 << 20;
constexpr float kCellReach = kCellBias - 2;  // so that neighbours fit too, and none is kNoCell

/// False for a lidar's two ways of saying "no return".
VOXPIX_HD bool is_usable(const Float3& p) {
  const float extent = std::fabs(p.x) + std::fabs(p.y) + std::fabs(p.z);
  return extent > 0 && extent < INFINITY;
}

VOXPIX_HD Float3 load_point(const float* xyz) { return {xyz[0], xyz[1], xyz[2]}; }

VOXPIX_HD Float3 cell_of(const Float3& p, const Level& level) {
  const Float3 scaled = level.inverse_size * p;
  return {std::floor(scaled.x), std::floor(scaled.y), std::floor(scaled.z)};
}

/// False for NaN too.
VOXPIX_HD bool in_reach(const Float3& cell) {
  return std::fabs(cell.x) <= kCellReach && std::fabs(cell.y) <= kCellReach &&
         std::fabs(cell.z) <= kCellReach;
}

VOXPIX_HD constexpr CellKey key_offset(long long x, long long y, long long z) {
  return static_cast<CellKey>(x + y * (1LL << 21) + z * (1LL << 42));
}

VOXPIX_HD CellKey key_in_reach(const Float3& cell) {
  return key_offset(static_cast<int>(cell.x) + kCellBias, static_cast<int>(cell.y) + kCellBias,
                    static_cast<int>(cell.z) + kCellBias);
}

VOXPIX_HD CellKey key_of(const Float3& cell) {
  return in_reach(cell) ? key_in_reach(cell) : kNoCell;
}

/// One of the three indices, with its bias. The last keeps the top bit, which only a damaged key
/// has.
VOXPIX_HD int field_of(CellKey key, int axis) {
  return static_cast<int>(axis == 2 ? key >> 42 : key >> 21 * axis & ((1 << 21) - 1));
}

VOXPIX_HD Vector3<int> cell_from_key(CellKey key) {
  return {field_of(key, 0) - kCellBias, field_of(key, 1) - kCellBias, field_of(key, 2) - kCellBias};
}

/// The offset of neighbour `index` under a rule that looks at 1, 7 or 27 cells.
VOXPIX_HD constexpr CellKey neighbour_offset(int cells, int index) {
  if (cells == 27) return key_offset(index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1);
  const int axis = (index + 1) / 2;
  const int sign = index % 2 == 0 ? 1 : -1;
  return key_offset(axis == 1 ? sign : 0, axis == 2 ? sign : 0, axis == 3 ? sign : 0);
}

/// Use the high bits. The factor holds a fraction for each index, 0.7549, 0.5698 and 0.4142, which
/// together spread a plane of cells evenly. With the usual golden ratio, level ground takes up to
/// ten times as many probes.
VOXPIX_HD constexpr CellKey hash_of(CellKey key) { return key * 0xc13fac8f085a8279ULL; }

/// So that a third of a GPU table's slots stay empty and end the probes.
inline int slot_bits_for(std::size_t entries) {
  int bits = 4;
  while ((std::size_t{2} << bits) < 3 * entries) ++bits;
  return bits;
}

}  // namespace voxpix::ndt::detail
