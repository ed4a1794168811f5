#pragma once

#include <cstdint>
#include <vector>

#include "cpu/ndt/cell_table.hpp"
#include "ndt/engine.hpp"
#include "ndt/voxel.hpp"

namespace voxpix::ndt::detail {

/// One level, arranged so that a single look-up gives all of a point's neighbours.
struct LevelMap {
  struct Range {
    std::int32_t first;
    std::int32_t count;
  };

  voxpix::detail::ReusedList<Voxel> voxels;
  voxpix::detail::ReusedList<CellKey> keys;  // of the voxels
  CellTable<Range> ranges;                   // of `neighbours`, for every cell that has some
  std::vector<std::int32_t> neighbours;      // indices of voxels
};

/// The map does not depend on the number of threads.
class CpuMap final : public Map {
 public:
  CpuMap(const Parameters& parameters, int threads);

  void build(PointView target) override;
  /// For a cell to every point. What the real cells leave unused is only address space.
  void reserve(std::size_t points, std::size_t stride) override;

  const Levels& levels() const { return levels_; }
  const LevelMap& operator[](int level) const { return maps_[level]; }
  std::size_t dropped() const { return dropped_; }

 private:
  struct Tally {
    Moments moments;
    unsigned count;
  };

  std::size_t tally(PointView points, int level, CellTable<Tally>& table) const;
  static void fit_voxels(CellTable<Tally>& table, const Level& level, LevelMap& map);

  Levels levels_;
  int cells_searched_;
  int threads_;
  std::size_t parts_;                      // of the target, which are tallied at once
  std::vector<CellTable<Tally>> tallies_;  // for each level, for each part
  std::vector<LevelMap> maps_;
  std::size_t dropped_ = 0;
};

}  // namespace voxpix::ndt::detail
