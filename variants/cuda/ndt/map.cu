#include "cuda/ndt/map.hpp"

#include "cuda/launch.hpp"
#include "cuda/warp.cuh"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

using Candidate = CudaMap::Candidate;
using voxpix::detail::divide_up;

constexpr unsigned kPointBlock = 256;
constexpr unsigned kVoxelBlock = 64;

struct Build {
  PointView target;
  Levels levels;
  MapView map;
  Candidate* candidates;  // indexed like the voxels
};

/// This thread's point, at the level of blockIdx.y. Lanes in one cell act through the lowest of
/// them, since neighbours in a scan mostly share a cell and would queue at its atomics.
struct Binned {
  __device__ explicit Binned(const Build& build) {
    const std::size_t index = std::size_t{1} * blockIdx.x * blockDim.x + threadIdx.x;
    if (index < build.target.size) {
      point = load_point(build.target[index]);
      cell = cell_of(point, build.levels.at[blockIdx.y]);
      dropped = !is_mappable(point, build.levels);
      if (!dropped) key = key_of(cell);
    }
    peers = __match_any_sync(kAllLanes, key);
    leads = key != kNoCell && __ffs(peers) - 1 == lane_index();
  }

  Float3 point{};
  Float3 cell{};
  CellKey key = kNoCell;
  bool dropped = false;
  unsigned peers;
  bool leads;
};

/// After a pause, one more launch costs the host less than a first cudaMemsetAsync does.
__global__ void clear_slots(Slot* slots, std::size_t count) {
  const std::size_t index = std::size_t{1} * blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) slots[index] = {};
}

/// Counting first keeps the wide sums out of the table, and away from the many sparse cells.
__global__ void count_points(const __grid_constant__ Build build) {
  const Binned mine(build);
  const MapView& map = build.map;
  const unsigned dropped = __popc(__ballot_sync(kAllLanes, mine.dropped));
  if (dropped > 0 && blockIdx.y == 0 && lane_index() == 0)
    atomicAdd(&map.counters->dropped, dropped);
  if (!mine.leads) return;

  std::uint32_t at = map.first_slot(blockIdx.y, hash_of(mine.key));
  for (;; at = map.next_slot(at)) {
    const CellKey found = atomicCAS(&map.slots[at].key, kNoCell, mine.key);
    if (found == kNoCell || found == mine.key) break;
  }
  const unsigned added = __popc(mine.peers);
  const unsigned before = atomicAdd(&map.slots[at].points, added);
  const unsigned enough = build.levels.at[blockIdx.y].min_points;
  if (before < enough && before + added >= enough) {
    const unsigned voxel = atomicAdd(&map.counters->candidates, 1) + 1;
    map.slots[at].voxel = voxel;
    build.candidates[voxel] = {{}, at};
  }
}

/// Leaves the sum over `peers` in the lowest of them, by pointer jumping.
__device__ void sum_over_peers(Moments& moments, unsigned peers) {
  int next = __ffs(peers & (~1U << lane_index())) - 1;
  while (__any_sync(kAllLanes, next >= 0)) {
#pragma unroll
    for (long long& sum : moments.sums) {
      const long long theirs = __shfl_sync(kAllLanes, sum, next & (kWarpSize - 1));
      if (next >= 0) sum += theirs;
    }
    const int after = __shfl_sync(kAllLanes, next, next & (kWarpSize - 1));
    if (next >= 0) next = after;
  }
}

__global__ void sum_moments(const __grid_constant__ Build build) {
  const Binned mine(build);
  const MapView& map = build.map;
  unsigned voxel = kNoVoxel;
  if (mine.leads) {
    std::uint32_t at = map.first_slot(blockIdx.y, hash_of(mine.key));
    // The cell is missing only if the caller has changed the points since they were counted.
    for (CellKey key; (key = map.slots[at].key) != mine.key && key != kNoCell;) {
      at = map.next_slot(at);
    }
    voxel = map.slots[at].voxel;
  }
  Moments moments{};
  if (mine.key != kNoCell) moments = moments_of(mine.point, mine.cell, build.levels.at[blockIdx.y]);
  sum_over_peers(moments, mine.peers);
  if (voxel == kNoVoxel) return;
  auto* totals = reinterpret_cast<unsigned long long*>(build.candidates[voxel].moments.sums);
#pragma unroll
  for (int i = 0; i < Moments::kCount; ++i) atomicAdd(totals + i, moments.sums[i]);
}

__global__ void fit_voxels(const __grid_constant__ Build build) {
  const MapView& map = build.map;
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index > map.counters->candidates) return;
  Voxel voxel{};
  if (index != kNoVoxel) {
    const Candidate& candidate = build.candidates[index];
    Slot& slot = map.slots[candidate.slot];
    const int level = candidate.slot >> map.slot_bits;
    if (fit_voxel(candidate.moments, slot.points, slot.key, build.levels.at[level], voxel)) {
      atomicAdd(&map.counters->voxels[level], 1);
    } else {
      slot.voxel = kNoVoxel;
    }
  }
  map.voxels[index] = voxel;
}

/// The worst case for a number of points.
struct MapSize {
  MapSize(std::size_t points, const Levels& levels)
      : voxels(1 + levels.count * (points / levels.at[0].min_points)) {
    // Even with a cell for every point, a third of the slots stay empty and end the probes.
    while ((std::size_t{2} << slot_bits) < 3 * points) ++slot_bits;
    slots = static_cast<std::size_t>(levels.count) << slot_bits;
  }

  std::size_t with_counters() const { return slots + divide_up(sizeof(MapCounters), sizeof(Slot)); }

  std::size_t voxels;
  int slot_bits = 4;
  std::size_t slots;
};

}  // namespace

CudaMap::CudaMap(std::shared_ptr<device::Queue> queue, const Parameters& parameters)
    : queue_(std::move(queue)), levels_(plan_levels(parameters)) {}

void CudaMap::reserve(std::size_t points, std::size_t stride) {
  const auto call = queue_->begin_call(device::Queue::Sizing::exact);
  target_.reserve(points, stride);
  make_room(points);
}

void CudaMap::make_room(std::size_t points) {
  const MapSize size(points, levels_);
  const MapSize roomy(voxpix::detail::with_headroom(points), levels_);
  Slot* slots = slots_.reserve(size.with_counters(), roomy.with_counters());
  candidates_.reserve(size.voxels, roomy.voxels);
  view_ = {slots, voxels_.reserve(size.voxels, roomy.voxels),
           reinterpret_cast<MapCounters*>(slots + size.slots), size.slot_bits};
}

void CudaMap::build(PointView target) {
  const auto call = queue_->begin_call();
  target = target_.on_device(target);
  make_room(target.size);
  const MapSize size(target.size, levels_);
  const Build build{target, levels_, view_, candidates_.data()};
  const auto threads = [this](std::size_t count, unsigned block, unsigned rows = 1) {
    return device::Launch(dim3(divide_up<std::size_t>(count, block), rows), block,
                          queue_->stream());
  };
  threads(size.with_counters(), kPointBlock)
      .run("ndt clear_slots", clear_slots, view_.slots, size.with_counters());
  threads(target.size, kPointBlock, levels_.count).run("ndt count_points", count_points, build);
  threads(target.size, kPointBlock, levels_.count).run("ndt sum_moments", sum_moments, build);
  threads(size.voxels, kVoxelBlock).run("ndt fit_voxels", fit_voxels, build);
}

}  // namespace voxpix::ndt::detail
