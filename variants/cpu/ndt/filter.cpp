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

/// Neighbours in a scan mostly share a cube, and then share one look-up. No branch could guess
/// where such a run ends, so every point writes the running sums, and only a run's last keeps its
/// place.
void add_runs(const Located& located, int count, unsigned first, CellTable<Cube>& table) {
  struct alignas(16) Total {
    int sums[3];
    int points;
  };
  Total totals[Located::kCapacity + 1];
  Total total{};
  totals[0] = total;
  int runs = 0;
  for (int at = 0; at < count; ++at) {
    for (int axis = 0; axis < 3; ++axis) total.sums[axis] += located.steps[axis][at];
    total.points = at + 1;
    totals[runs + 1] = total;
    const CellKey key = located.keys[at];
    runs += (at + 1 < count ? located.keys[at + 1] : ~key) != key || key == kOutOfReach ? 1 : 0;
  }
  for (int run = 0; run < runs; ++run) {
    const Total &before = totals[run], &after = totals[run + 1];
    const CellKey key = located.keys[before.points];
    if (key == kNoCell) continue;
    Cube cube{{}, static_cast<unsigned>(after.points - before.points), first + before.points};
    for (int axis = 0; axis < 3; ++axis) cube.sums[axis] = after.sums[axis] - before.sums[axis];
    add(table[key == kOutOfReach ? key | cube.first : key], cube);
  }
}

void tally(const Sweep& sweep, unsigned first, unsigned last, CellTable<Cube>& table) {
  table.clear();
  Located located;
  for (; first < last; first += Located::kCapacity) {
    const int count = std::min<unsigned>(last - first, Located::kCapacity);
    locate(sweep, first, count, located);
    add_runs(located, count, first, table);
  }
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
