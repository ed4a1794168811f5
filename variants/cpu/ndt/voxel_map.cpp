#include "cpu/ndt/voxel_map.hpp"

#include <algorithm>

#include "common/checks.hpp"
#include "cpu/threads.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

using voxpix::detail::parallel_for;

void list_neighbours(LevelMap& map, int cells_searched) {
  const auto for_each_pair = [&](auto visit) {
    for (std::size_t voxel = 0; voxel < map.keys.size(); ++voxel) {
      for (int cell = 0; cell < cells_searched; ++cell) {
        visit(map.ranges[map.keys[voxel] + neighbour_offset(cells_searched, cell)], voxel);
      }
    }
  };
  map.ranges.clear();
  for_each_pair([](LevelMap::Range& range, std::size_t) { ++range.count; });
  std::int32_t total = 0;
  for (auto& [key, range] : map.ranges) {
    total += range.count;
    range.first = total;
  }
  voxpix::detail::resize_with_headroom(map.neighbours, total);
  for_each_pair([&](LevelMap::Range& range, std::size_t voxel) {
    map.neighbours[--range.first] = static_cast<std::int32_t>(voxel);
  });
}

}  // namespace

CpuMap::CpuMap(const Parameters& parameters, int threads)
    : levels_(plan_levels(parameters)),
      cells_searched_(cells_searched(parameters.neighbours)),
      threads_(threads),
      parts_(std::max(1, threads / levels_.count)),
      tallies_(levels_.count * parts_),
      maps_(levels_.count) {}

void CpuMap::reserve(std::size_t points, std::size_t /*stride*/) {
  voxpix::detail::start_threads(threads_);
  for (std::size_t table = 0; table < tallies_.size(); ++table) {
    tallies_[table].reserve(table % parts_ == 0 ? points : points / parts_ + 1);
  }
  const std::size_t voxels = points / levels_.at[0].min_points;
  for (LevelMap& map : maps_) {
    map.voxels.reserve_exactly(voxels);
    map.keys.reserve_exactly(voxels);
    map.ranges.reserve(voxels * cells_searched_);
    map.neighbours.reserve(voxels * cells_searched_);
  }
}

std::size_t CpuMap::tally(PointView points, int level, CellTable<Tally>& table) const {
  const Levels levels = levels_;  // a copy, which the stores below cannot alias
  table.clear();
  std::size_t dropped = 0;
  for (std::size_t index = 0; index < points.size; ++index) {
    const Float3 point = load_point(points[index]);
    if (!is_mappable(point, levels)) {
      ++dropped;
      continue;
    }
    const Float3 cell = cell_of(point, levels.at[level]);
    Tally& tally = table[key_of(cell)];
    tally.moments += moments_of(point, cell, levels.at[level]);
    ++tally.count;
  }
  return dropped;
}

void CpuMap::fit_voxels(CellTable<Tally>& table, const Level& level, LevelMap& map) {
  map.voxels.clear();
  map.keys.clear();
  for (const auto& [key, tally] : table) {
    Voxel voxel;
    if (tally.count >= level.min_points &&
        fit_voxel(tally.moments, tally.count, key, level, voxel)) {
      map.voxels.push_back(voxel);
      map.keys.push_back(key);
    }
  }
}

void CpuMap::build(PointView target) {
  voxpix::detail::check_on_host(target.memory, "target");
  std::atomic<std::size_t> dropped{0};
  parallel_for(tallies_.size(), threads_, [&](std::size_t task) {
    const std::size_t first = target.size * (task % parts_) / parts_;
    const std::size_t last = target.size * (task % parts_ + 1) / parts_;
    const auto level = static_cast<int>(task / parts_);
    const std::size_t count = tally(target.slice(first, last - first), level, tallies_[task]);
    if (level == 0) dropped += count;
  });
  parallel_for(levels_.count, threads_, [&](std::size_t level) {
    CellTable<Tally>& whole = tallies_[level * parts_];
    for (std::size_t part = 1; part < parts_; ++part) {
      for (const auto& [key, tally] : tallies_[level * parts_ + part]) {
        Tally& sum = whole[key];
        sum.moments += tally.moments;
        sum.count += tally.count;
      }
    }
    fit_voxels(whole, levels_.at[level], maps_[level]);
    list_neighbours(maps_[level], cells_searched_);
  });
  dropped_ = dropped;
}

}  // namespace voxpix::ndt::detail
