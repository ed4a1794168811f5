#include "cpu/ndt/voxel_map.hpp"

#include <algorithm>

#include "common/checks.hpp"
#include "cpu/threads.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {

using voxpix::detail::parallel_for;

CpuMap::CpuMap(const Parameters& parameters, int threads)
    : levels_(plan_levels(parameters)),
      threads_(threads),
      parts_(std::max(1, threads / levels_.count)),
      tallies_(levels_.count * parts_) {
  for (int level = 0; level < levels_.count; ++level) {
    cells_.emplace_back(levels_.at[level], cells_searched(parameters.neighbours));
  }
}

void CpuMap::reserve(std::size_t points, std::size_t /*stride*/) {
  voxpix::detail::start_threads(threads_);
  for (CellTable<Tally>& table : tallies_) table.reserve(points / parts_ + 1);
  for (LevelCells& level : cells_) level.reserve(points, points / levels_.at[0].min_points);
}

std::size_t CpuMap::tally(PointView points, const Placement& placement, int level,
                          CellTable<Tally>& table) const {
  // Copies, which the stores below cannot alias.
  const Levels levels = levels_;
  const Placement pose = placement;
  table.clear();
  std::size_t dropped = 0;
  for (std::size_t index = 0; index < points.size; ++index) {
    Float3 point = load_point(points[index]);
    if (!pose.place(point, levels)) {
      ++dropped;
      continue;
    }
    const Float3 cell = cell_of(point, levels.at[level]);
    Tally& tally = table[key_of(cell)];
    tally.moments += moments_of(point, cell, levels.at[level]);
    ++tally.points;
  }
  return dropped;
}

void CpuMap::build(PointView target) {
  dropped_ = 0;
  for (LevelCells& level : cells_) level.clear();
  insert(target, {});
}

void CpuMap::insert(PointView points, const Placement& placement) {
  voxpix::detail::check_on_host(points.memory, "points");
  std::atomic<std::size_t> dropped{0};
  parallel_for(tallies_.size(), threads_, [&](std::size_t task) {
    const std::size_t first = points.size * (task % parts_) / parts_;
    const std::size_t last = points.size * (task % parts_ + 1) / parts_;
    const auto level = static_cast<int>(task / parts_);
    const std::size_t count =
        tally(points.slice(first, last - first), placement, level, tallies_[task]);
    if (level == 0) dropped += count;
  });
  parallel_for(levels_.count, threads_, [&](std::size_t level) {
    for (std::size_t part = 0; part < parts_; ++part) {
      for (const auto& [key, tally] : tallies_[level * parts_ + part]) {
        cells_[level].add(key, tally.moments, tally.points);
      }
    }
    cells_[level].fit();
  });
  dropped_ += dropped;
}

void CpuMap::keep(const Ball& ball) {
  parallel_for(levels_.count, threads_, [&](std::size_t level) { cells_[level].keep(ball); });
}

std::vector<Cell> CpuMap::cells() const {
  std::vector<Cell> all;
  for (unsigned level = 0; level < cells_.size(); ++level) {
    for (const auto& [key, tally] : cells_[level].tallies()) {
      if (tally.points > 0) all.push_back({tally.moments, key, tally.points, level});
    }
  }
  return all;
}

void CpuMap::assign(const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) cells_[cell.level].add(cell.key, cell.moments, cell.points);
  parallel_for(levels_.count, threads_, [&](std::size_t level) { cells_[level].fit(); });
}

}  // namespace voxpix::ndt::detail
