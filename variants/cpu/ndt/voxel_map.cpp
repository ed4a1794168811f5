#include "cpu/ndt/voxel_map.hpp"

#include <algorithm>

#include "common/checks.hpp"
#include "cpu/ndt/locate.hpp"
#include "cpu/threads.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {

using voxpix::detail::parallel_for;

CpuMap::CpuMap(const Parameters& parameters, int threads)
    : levels_(plan_levels(parameters)),
      threads_(threads),
      parts_(std::max(1, threads / levels_.count)),
      tallies_(levels_.count * (parts_ - 1)) {
  for (int level = 0; level < levels_.count; ++level) {
    cells_.emplace_back(levels_.at[level], cells_searched(parameters.neighbours));
  }
}

void CpuMap::reserve(std::size_t points, std::size_t /*stride*/) {
  voxpix::detail::start_threads(threads_);
  for (CellTable<Tally>& table : tallies_) table.reserve(points / parts_ + 1);
  for (LevelCells& level : cells_) level.reserve(points, points / levels_.at[0].min_points);
}

template <class Cells>
std::size_t CpuMap::tally(PointView points, const Placement& placement, int level,
                          Cells& cells) const {
  std::size_t dropped = 0;
  Located located;
  for (std::size_t first = 0; first < points.size; first += Located::kCapacity) {
    const int count = std::min<std::size_t>(points.size - first, Located::kCapacity);
    locate(points, first, count, placement, levels_, level, located);
    cells.prefetch(located.keys, located.runs);
    for (int run = 0; run < located.runs; ++run) {
      const int start = located.starts[run], end = located.starts[run + 1];
      if (located.keys[run] == kNoCell) {
        dropped += end - start;
        continue;
      }
      auto& tally = cells[located.keys[run]];
      tally.points += end - start;
      for (int at = start; at < end; ++at) {
        tally.moments +=
            moments_of(located.steps[0][at], located.steps[1][at], located.steps[2][at]);
      }
    }
  }
  return dropped;
}

template <class Change>
void CpuMap::update(const Change& change) {
  parallel_for(levels_.count, threads_, [&](std::size_t level) {
    change(level);
    cells_[level].start_fit();
  });
  parallel_for(threads_, threads_, [&](std::size_t part) {
    for (LevelCells& level : cells_) level.fit(part, threads_);
  });
  parallel_for(levels_.count, threads_, [&](std::size_t level) { cells_[level].finish_fit(); });
}

void CpuMap::build(PointView target) {
  dropped_ = 0;
  for (LevelCells& level : cells_) level.clear();
  insert(target, {});
}

void CpuMap::insert(PointView points, const Placement& placement) {
  voxpix::detail::check_on_host(points.memory, "points");
  std::atomic<std::size_t> dropped{0};
  parallel_for(levels_.count * parts_, threads_, [&](std::size_t task) {
    const auto level = static_cast<int>(task % levels_.count);
    const std::size_t part = task / levels_.count;
    const auto [first, end] = voxpix::detail::share_of(points.size, part, parts_);
    const PointView share = points.slice(first, end - first);
    if (task < tallies_.size()) tallies_[task].clear();
    const std::size_t count = task < tallies_.size()
                                  ? tally(share, placement, level, tallies_[task])
                                  : tally(share, placement, level, cells_[level]);
    if (level == 0) dropped += count;
  });
  update([&](std::size_t level) {
    for (std::size_t task = level; task < tallies_.size(); task += levels_.count) {
      for (const auto& [key, tally] : tallies_[task]) {
        cells_[level].add(key, tally.moments, tally.points);
      }
    }
  });
  dropped_ += dropped;
}

void CpuMap::keep(const Ball& ball) {
  update([&](std::size_t level) { cells_[level].keep(ball); });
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
  update([](std::size_t /*level*/) {});
}

}  // namespace voxpix::ndt::detail
