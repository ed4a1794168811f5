#include <vector>

#include <gtest/gtest.h>

#include "cuda/ndt/map_view.hpp"

namespace voxpix::ndt::detail {
namespace {

/// The mean number of slots that filling a table with a box of cells looks at.
template <class First, class Next>
double mean_probes(const Vector3<int>& box, int bits, const First& first, const Next& next) {
  std::vector<bool> taken(std::size_t{1} << bits);
  const int cells = box.x * box.y * box.z;
  double probes = cells;
  for (int at = 0; at < cells; ++at) {
    std::uint32_t slot = first(key_offset(kCellBias + at % box.x, kCellBias + at / box.x % box.y,
                                          kCellBias + at / (box.x * box.y)));
    for (; taken[slot]; ++probes) slot = next(slot);
    taken[slot] = true;
  }
  return probes / cells;
}

/// Random places would take up to two probes at these loads.
TEST(Hashing, GroundRoadsAndWallsCollideLittle) {
  for (const Vector3<int> box :
       {Vector3<int>{100, 100, 3}, {700, 700, 2}, {5000, 12, 2}, {12, 5000, 2}, {1, 3000, 30}}) {
    const int bits = slot_bits_for(std::size_t{1} * box.x * box.y * box.z);
    const TableLayout table(bits);
    const auto hashed = [&](CellKey key) { return hash_of(key) >> (64 - bits); };
    const auto next = [&](std::uint32_t slot) { return (slot + 1) & table.mask; };
    const auto placed = [&](CellKey key) { return table.first_slot(0, table.place_of(key)); };
    const auto stepped = [&](std::uint32_t slot) { return table.next_slot(slot); };
    EXPECT_LT(mean_probes(box, bits, hashed, next), 2) << box.x << " by " << box.y;
    EXPECT_LT(mean_probes(box, bits, placed, stepped), 2) << box.x << " by " << box.y;
  }
}

}  // namespace
}  // namespace voxpix::ndt::detail
