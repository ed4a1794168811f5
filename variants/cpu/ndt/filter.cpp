#include "cpu/ndt/filter.hpp"

#include <cstring>

#include "common/checks.hpp"
#include "cpu/ndt/locate.hpp"
#include "cpu/threads.hpp"

namespace voxpix::ndt::detail {
namespace {

/// `next` has the later points.
void add(Cube& cube, const Cube& next) {
  if (cube.points == 0) cube.first = next.first;
  cube.points += next.points;
  for (int axis = 0; axis < 3; ++axis) cube.sums[axis] += next.sums[axis];
}

/// No branch could guess where a run ends, so its sums are differences of running sums. Those may
/// wrap, but a run's own fit an int. `first` is the index of the first point.
void add_runs(const Located& located, unsigned first, CellTable<Cube>& table) {
  table.prefetch(located.keys, located.runs);
  unsigned before[3][Located::kCapacity + 1];
  unsigned running[3] = {};
  for (int axis = 0; axis < 3; ++axis) before[axis][0] = 0;
#pragma GCC unroll 4
  for (int at = 0; at < located.starts[located.runs]; ++at) {
    for (int axis = 0; axis < 3; ++axis)
      before[axis][at + 1] = running[axis] += located.steps[axis][at];
  }
  for (int run = 0; run < located.runs; ++run) {
    if (located.keys[run] == kNoCell) continue;
    const unsigned start = located.starts[run], end = located.starts[run + 1];
    const auto sum = [&](int axis) {
      return static_cast<int>(before[axis][end] - before[axis][start]);
    };
    add(table[located.keys[run]], {{sum(0), sum(1), sum(2)}, end - start, first + start});
  }
}

void tally(const Sweep& sweep, unsigned first, unsigned last, CellTable<Cube>& table) {
  table.clear();
  Located located;
  for (; first < last; first += Located::kCapacity) {
    const int count = std::min<unsigned>(last - first, Located::kCapacity);
    locate(sweep, first, count, located);
    add_runs(located, first, table);
  }
}

}  // namespace

Cloud CpuFilter::thin(const Sweep& sweep) {
  voxpix::detail::check_on_host(sweep.points.memory, "points");
  parts_.resize(std::min(threads_, kMaxParts));
  const std::size_t size = sweep.points.size, parts = parts_.size();
  voxpix::detail::parallel_for(parts, threads_, [&](std::size_t part) {
    const auto [first, end] = voxpix::detail::share_of(size, part, parts);
    tally(sweep, first, end, parts_[part]);
  });
  CellTable<Cube>& whole = parts_[0];
  for (std::size_t part = 1; part < parts; ++part) {
    for (const auto& [key, cube] : parts_[part]) add(whole[key], cube);
  }
  voxpix::detail::resize_with_headroom(centroids_, whole.size());
  voxpix::detail::parallel_for(parts, threads_, [&](std::size_t part) {
    const auto [first, end] = voxpix::detail::share_of(whole.size(), part, parts);
    for (std::size_t index = first; index < end; ++index) {
      centroids_[index] = centroid_of(whole.entry(index).second, whole.entry(index).first, sweep);
    }
  });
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
