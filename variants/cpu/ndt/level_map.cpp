#include "cpu/ndt/level_map.hpp"

#include <algorithm>

#include "cpu/ndt/fit.hpp"
#include "cpu/threads.hpp"

namespace voxpix::ndt::detail {

/// Enters a voxel in the list of each cell around it, or takes it out. Doing so twice does no harm.
void LevelCells::list(CellKey key, std::int32_t voxel, bool is_voxel) {
  for (int direction = 0; direction < map_.directions; ++direction) {
    // Room first, so that running out of memory leaves no range without any.
    if (map_.neighbours.size() <= map_.ranges.size() * map_.directions) {
      map_.neighbours.resize((map_.ranges.size() + 1) * map_.directions);
    }
    const std::uint32_t index =
        map_.ranges.index_of(key + neighbour_offset(map_.directions, direction));
    LevelMap::Range& range = map_.ranges.entry(index).second;
    range.first = index * map_.directions;
    if ((range.directions >> direction & 1) == (is_voxel ? 1U : 0U)) continue;
    std::int32_t* place = &map_.neighbours[range.place_of(direction)];
    std::int32_t* end = map_.neighbours.data() + range.place_of(map_.directions);
    if (is_voxel) {
      std::copy_backward(place, end, end + 1);
      *place = voxel;
    } else {
      std::copy(place + 1, end, place);
    }
    range.directions ^= 1U << direction;
  }
}

/// Keeps only the changed cells that have enough points, and gives each a place for its voxel.
void LevelCells::start_fit() {
  std::size_t due = 0;
  for (const std::uint32_t index : changed_) {
    auto& [key, tally] = tallies_.entry(index);
    if (tally.points >= Cell::kMaxCount) {
      Cell cell{tally.moments, key, tally.points, 0};
      cell.shrink_if_full();
      tally.moments = cell.moments;
      tally.points = cell.points;
    }
    tally.is_changed = tally.points >= level_.min_points;
    changed_[due] = index;
    due += tally.is_changed ? 1 : 0;
  }
  changed_.resize(due);
  for (const std::uint32_t index : changed_) {
    Tally& tally = tallies_.entry(index).second;
    if (tally.voxel_after != 0) continue;
    map_.voxels.emplace_back();
    tally.voxel_after = map_.voxels.size();
  }
}

void LevelCells::fit(std::size_t part, std::size_t parts) {
  for (auto [at, end] = voxpix::detail::share_of(changed_.size(), part, parts); at < end;) {
    Fit fits[Fit::kMaxTogether];
    int count = 0;
    for (; count < Fit::kMaxTogether && at < end; ++count, ++at) {
      auto& [key, tally] = tallies_.entry(changed_[at]);
      fits[count] = {key, &tally.moments, tally.points, &map_.voxels[tally.voxel_after - 1],
                     &tally.is_voxel};
    }
    fit_together(fits, count, level_);
  }
}

void LevelCells::finish_fit() {
  for (const std::uint32_t index : changed_) {
    auto& [key, tally] = tallies_.entry(index);
    if (tally.is_voxel == tally.is_listed) continue;
    list(key, tally.voxel_after - 1, tally.is_voxel);
    map_.voxel_count += tally.is_voxel ? 1 : -1;
    tally.is_listed = tally.is_voxel;
  }
  // Last, so that running out of memory lets no cell be in `changed_` twice.
  for (const std::uint32_t index : changed_) tallies_.entry(index).second.is_changed = false;
  changed_.clear();
}

void LevelCells::keep(const Ball& ball) {
  changed_.reserve(tallies_.size());
  clear_map();
  tallies_.erase_if([&](const auto& entry) { return !ball.touches(entry.first, level_); });
  for (std::uint32_t index = 0; index < tallies_.size(); ++index) {
    Tally& tally = tallies_.entry(index).second;
    tally = {tally.moments, tally.points, 0, false, false, true};
    changed_.push_back(index);
  }
}

void LevelCells::clear_map() {
  map_.voxel_count = 0;
  map_.ranges.clear();
  map_.voxels.clear();
  map_.neighbours.clear();
  changed_.clear();
}

void LevelCells::clear() {
  clear_map();
  tallies_.clear();
}

void LevelCells::reserve(std::size_t cells, std::size_t voxels) {
  tallies_.reserve(cells);
  changed_.reserve_exactly(cells);
  map_.voxels.reserve_exactly(voxels);
  map_.ranges.reserve(voxels * map_.directions);
  map_.neighbours.reserve_exactly((voxels * map_.directions + 1) * map_.directions);
}

}  // namespace voxpix::ndt::detail
