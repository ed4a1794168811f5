#pragma once

#include "cuda/warp.cuh"
#include "ndt/grid.hpp"

namespace voxpix::ndt::detail {

/// The lanes whose points are in one cell. They act through the lowest of them, since neighbours in
/// a scan mostly share a cell and would queue at its atomics. All of a warp's lanes must take part.
struct Peers {
  __device__ explicit Peers(CellKey key) {
    lanes = __match_any_sync(kAllLanes, key);
    leads = key != kNoCell && __ffs(lanes) - 1 == lane_index();
  }

  __device__ unsigned count() const { return __popc(lanes); }

  /// Leaves the totals in the leader, by pointer jumping.
  template <int kCount>
  __device__ void add_up(long long (&sums)[kCount]) const {
    int next = __ffs(lanes & (~1U << lane_index())) - 1;
    while (__any_sync(kAllLanes, next >= 0)) {
#pragma unroll
      for (long long& sum : sums) {
        const long long theirs = __shfl_sync(kAllLanes, sum, next & (kWarpSize - 1));
        if (next >= 0) sum += theirs;
      }
      const int after = __shfl_sync(kAllLanes, next, next & (kWarpSize - 1));
      if (next >= 0) next = after;
    }
  }

  unsigned lanes;
  bool leads;
};

template <int kCount>
__device__ void add_atomically(long long (&totals)[kCount], const long long (&sums)[kCount]) {
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    atomicAdd(reinterpret_cast<unsigned long long*>(totals + i), sums[i]);
}

/// So that a third of a table's slots stay empty and end the probes.
inline int slot_bits_for(std::size_t entries) {
  int bits = 4;
  while ((std::size_t{2} << bits) < 3 * entries) ++bits;
  return bits;
}

}  // namespace voxpix::ndt::detail
