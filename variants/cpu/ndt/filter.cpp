#include "cpu/ndt/filter.hpp"

#include <cstring>

#include "common/checks.hpp"
#include "cpu/threads.hpp"

namespace voxpix::ndt::detail {
namespace {

/// `next` has the later points.
void add(Cube& cube, const Cube& next) {
  if (cube.points == 0) cube.first = next.first;
  cube.points += next.points;
  for (int axis = 0; axis < 3; ++axis) cube.sums[axis] += next.sums[axis];
}

/// Neighbours in a scan mostly share a cube, and then share one look-up.
void tally(const Sweep sweep, unsigned first, unsigned last, CellTable<Cube>& table) {
  const Level grid = sweep.grid();
  table.clear();
  CellKey run_key = kNoCell;
  Cube run{};
  for (unsigned index = first; index < last; ++index) {
    Float3 point;
    if (!sweep.load(index, point)) continue;
    Cube alone;
    const CellKey key = cube_of(point, grid, index, alone);
    if (key == run_key) {
      add(run, alone);
      continue;
    }
    if (run_key != kNoCell) add(table[run_key], run);
    run_key = key;
    run = alone;
  }
  if (run_key != kNoCell) add(table[run_key], run);
}

}  // namespace

Cloud CpuFilter::thin(const Sweep& sweep) {
  voxpix::detail::check_on_host(sweep.points.memory, "points");
  parts_.resize(std::min(threads_, kMaxParts));
  const std::size_t size = sweep.points.size, parts = parts_.size();
  voxpix::detail::parallel_for(parts, threads_, [&](std::size_t part) {
    tally(sweep, size * part / parts, size * (part + 1) / parts, parts_[part]);
  });
  CellTable<Cube>& whole = parts_[0];
  for (std::size_t part = 1; part < parts; ++part) {
    for (const auto& [key, cube] : parts_[part]) add(whole[key], cube);
  }
  voxpix::detail::resize_with_headroom(centroids_, whole.size());
  std::transform(whole.begin(), whole.end(), centroids_.begin(),
                 [&](const auto& entry) { return centroid_of(entry.second, entry.first, sweep); });
  return {result(Memory::host)};
}

void CpuFilter::copy_result(MutablePointView to) {
  voxpix::detail::check_on_host(to.memory, "to");
  std::memcpy(to.data, centroids_.data(), to.extent_bytes());
}

void CpuFilter::reserve(std::size_t points, std::size_t /*stride*/) {
  voxpix::detail::start_threads(threads_);
  parts_.resize(std::min(threads_, kMaxParts));
  for (CellTable<Cube>& part : parts_)
    part.reserve(&part == parts_.data() ? points : points / parts_.size() + 1);
  centroids_.reserve(points);
}

}  // namespace voxpix::ndt::detail
