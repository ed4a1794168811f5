#include "cuda/ndt/filter.hpp"

#include <algorithm>

#include "cuda/launch.hpp"
#include "cuda/ndt/cell_lanes.cuh"
#include "cuda/ptx.cuh"

namespace voxpix::ndt::detail {
namespace {

using Entry = CudaFilter::Entry;
using voxpix::detail::divide_up;
using voxpix::detail::with_headroom;

constexpr unsigned kBlock = 256;
constexpr unsigned kMaxSpans = 1024;
constexpr std::uint32_t kNoEntry = ~0U;

struct Thinning {
  Sweep sweep;
  Entry* table;
  int bits;
  std::uint32_t* entries;  // where a point went, if it may be its cube's first
  std::uint32_t* counts;
  Float3* centroids;
  unsigned span;  // of points, for each block that lists the cubes
};

__global__ void clear_table(uint4* words, std::size_t count) {
  const std::size_t index = thread_index();
  if (index < count) words[index] = {};
}

__global__ void add_to_cubes(const __grid_constant__ Thinning job) {
  device::take_turn_in_chain();
  const unsigned index = blockIdx.x * kBlock + threadIdx.x;
  const bool exists = index < job.sweep.points.size;
  Float3 point;
  Cube mine{};
  const bool usable = exists && job.sweep.load(index, point);
  const CellKey key = usable ? cube_of(point, job.sweep.grid(), index, mine) : kNoCell;
  const CellLanes lanes(key);
  lanes.add_up(mine.sums);
  std::uint32_t at = kNoEntry;
  if (lanes.leads) {
    for (at = hash_of(key) >> (64 - job.bits);; at = (at + 1) & ((1U << job.bits) - 1)) {
      const CellKey found = atomicCAS(&job.table[at].key, kNoCell, key);
      if (found == kNoCell || found == key) break;
    }
    Cube& cube = job.table[at].cube;
    add_atomically(cube.sums, mine.sums);
    atomicAdd(&cube.points, lanes.count());
    atomicMax(&cube.first, ~index);
  }
  if (exists) job.entries[index] = at;
}

__device__ bool is_first_of_cube(const Thinning& job, unsigned index) {
  if (index >= job.sweep.points.size) return false;
  const std::uint32_t at = job.entries[index];
  return at != kNoEntry && job.table[at].cube.first == ~index;
}

/// Returns the block's total, and sets `before` to that of the earlier warps. A warp's lanes give
/// one value.
__device__ unsigned sum_over_warps(unsigned of_warp, unsigned& before) {
  __shared__ unsigned sums[kBlock / kWarpSize];
  __syncthreads();
  if (lane_index() == 0) sums[warp_in_block()] = of_warp;
  __syncthreads();
  unsigned total = 0;
  for (int warp = 0; warp < warps_in_block(); ++warp) {
    if (warp == warp_in_block()) before = total;
    total += sums[warp];
  }
  return total;
}

__global__ void count_cubes(const __grid_constant__ Thinning job) {
  device::take_turn_in_chain();
  unsigned count = 0, unused = 0;
  for (unsigned at = threadIdx.x; at < job.span; at += kBlock) {
    count += __popc(__ballot_sync(kAllLanes, is_first_of_cube(job, blockIdx.x * job.span + at)));
  }
  count = sum_over_warps(count, unused);
  if (threadIdx.x == 0) job.counts[1 + blockIdx.x] = count;
}

/// Each cube is written by its first point, so the order does not depend on the table's.
__global__ void list_centroids(const __grid_constant__ Thinning job) {
  device::take_turn_in_chain();
  unsigned listed = 0, before = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += kBlock)
    listed += job.counts[1 + block];
  listed = sum_over_warps(warp_sum(listed), before);
  for (unsigned at = threadIdx.x; at < job.span; at += kBlock) {
    const unsigned index = blockIdx.x * job.span + at;
    const bool is_first = is_first_of_cube(job, index);
    const unsigned firsts = __ballot_sync(kAllLanes, is_first);
    const unsigned total = sum_over_warps(__popc(firsts), before);
    if (is_first) {
      Entry entry = job.table[job.entries[index]];
      entry.cube.first = index;
      job.centroids[listed + before + __popc(firsts & ((1U << lane_index()) - 1))] =
          centroid_of(entry.cube, entry.key, job.sweep);
    }
    listed += total;
  }
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) job.counts[0] = listed;
}

}  // namespace

void CudaFilter::make_room(std::size_t points) {
  table_.reserve(std::size_t{1} << slot_bits_for(points),
                 std::size_t{1} << slot_bits_for(with_headroom(points)));
  entries_.reserve(points);
  centroids_.reserve(points);
  counts_.reserve(1 + kMaxSpans, 1 + kMaxSpans);
}

void CudaFilter::reserve(std::size_t points, std::size_t stride) {
  const auto call = queue_->begin_call(device::Queue::Sizing::exact);
  input_.reserve(points, stride);
  make_room(points);
  on_host_.reserve(points);
}

Cloud CudaFilter::thin(const Sweep& given) {
  const auto call = queue_->begin_call();
  queue_->refuse_capture("the voxel filter");
  const std::size_t size = given.points.size;
  make_room(size);
  Sweep sweep = given;
  if (given.phases != nullptr && given.points.memory == Memory::host) {
    if (queue_->waits() < phases_are_free_after_ || queue_->is_closed_to_host(given.phases))
      queue_->wait();
    float* phases = phases_.reserve(size);
    for (std::size_t index = 0; index < size; ++index)
      phases[index] = given.phases[index * given.phase_stride];
    sweep.phases = phases;
    sweep.phase_stride = 1;
  }
  // The GPU clears the table while the host packs the points.
  const int bits = slot_bits_for(size);
  const std::size_t words = (sizeof(Entry) << bits) / sizeof(uint4);
  device::Launch(divide_up<std::size_t>(words, kBlock), kBlock, queue_->stream())
      .run("ndt clear_table", clear_table, reinterpret_cast<uint4*>(table_.data()), words);
  sweep.points = input_.on_device(given.points);
  phases_are_free_after_ = queue_->waits() + 1;

  const unsigned blocks = divide_up<std::size_t>(size, kBlock);
  const unsigned span = kBlock * divide_up(blocks, kMaxSpans);
  const Thinning job{sweep,          table_.data(),     bits, entries_.data(),
                     counts_.data(), centroids_.data(), span};
  const unsigned spans = divide_up<std::size_t>(size, span);
  const auto launch = [&](unsigned grid, const char* name, void (*kernel)(Thinning)) {
    device::Launch(grid, kBlock, queue_->stream())
        .early_if(queue_->starts_early())
        .run(name, kernel, job);
  };
  launch(blocks, "ndt add_to_cubes", add_to_cubes);
  launch(spans, "ndt count_cubes", count_cubes);
  launch(spans, "ndt list_centroids", list_centroids);
  return {{&centroids_.data()->x, size, sizeof(Float3), Memory::device}, counts_.data()};
}

PointView CudaFilter::result(Memory memory) {
  const auto call = queue_->begin_call();
  std::uint32_t size = 0;
  device::copy(&size, counts_.data(), sizeof size, queue_->stream());
  queue_->wait();
  if (memory == Memory::device) return {&centroids_.data()->x, size, sizeof(Float3), memory};
  voxpix::detail::resize_with_headroom(on_host_, size);
  copy_result(view_points(on_host_));
  return view_points(on_host_);
}

void CudaFilter::copy_result(MutablePointView to) {
  const auto call = queue_->begin_call();
  device::copy(to.data, centroids_.data(), to.extent_bytes(), queue_->stream());
  if (to.memory == Memory::host) queue_->wait();
}

}  // namespace voxpix::ndt::detail
