#include "cpu/ndt/level_map.hpp"

#include <algorithm>
#include <utility>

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

/// Each rotation waits for the last, so several cells take theirs in turn.
void LevelCells::fit_together(const std::uint32_t* indices, int count) {
  Spread spreads[kFittedTogether];
  for (int at = 0; at < count; ++at) {
    const Tally& tally = tallies_.entry(indices[at]).second;
    spreads[at] = Spread::of(tally.moments, tally.points);
  }
  for (int sweep = 0; sweep < Spread::kSweeps; ++sweep) {
    VOXPIX_UNROLL
    for (int which = 0; which < 3; ++which) {
      for (int at = 0; at < count; ++at) spreads[at].rotate(which);
    }
  }
  for (int at = 0; at < count; ++at) {
    auto& [key, tally] = tallies_.entry(indices[at]);
    Voxel voxel;
    const bool is_voxel = to_voxel(spreads[at], tally.moments, tally.points, key, level_, voxel);
    if (is_voxel && tally.voxel_after == 0) {
      map_.voxels.push_back(voxel);
      tally.voxel_after = map_.voxels.size();
    } else if (is_voxel) {
      map_.voxels[tally.voxel_after - 1] = voxel;
    }
    if (is_voxel != tally.is_voxel) {
      list(key, tally.voxel_after - 1, is_voxel);
      map_.voxel_count += is_voxel ? 1 : -1;
      tally.is_voxel = is_voxel;
    }
  }
}

void LevelCells::fit() {
  std::uint32_t waiting[kFittedTogether];
  int count = 0;
  for (const std::uint32_t index : changed_) {
    auto& [key, tally] = tallies_.entry(index);
    Cell cell{tally.moments, key, tally.points, 0};
    cell.shrink_if_full();
    tally.moments = cell.moments;
    tally.points = cell.points;
    tally.is_changed = false;
    waiting[count] = index;
    count += tally.points >= level_.min_points ? 1 : 0;
    if (count == kFittedTogether) fit_together(waiting, std::exchange(count, 0));
  }
  fit_together(waiting, count);
  changed_.clear();
}

void LevelCells::keep(const Ball& ball) {
  changed_.reserve(tallies_.size());
  clear_map();
  tallies_.erase_if([&](const auto& entry) { return !ball.touches(entry.first, level_); });
  for (std::uint32_t index = 0; index < tallies_.size(); ++index) {
    Tally& tally = tallies_.entry(index).second;
    tally = {tally.moments, tally.points, 0, false, true};
    changed_.push_back(index);
  }
  fit();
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
