#pragma once

#include "cuda/warp.cuh"
#include "ndt/grid.hpp"

namespace voxpix::ndt::detail {

/// The lanes whose points are in one cell. They act through the lowest of them, since neighbours in
/// a scan mostly share a cell and would queue at its atomics. All of a warp's lanes must take part.
struct CellLanes {
  __device__ explicit CellLanes(CellKey key) {
    members = __match_any_sync(kAllLanes, key);
    leads = key != kNoCell && __ffs(members) - 1 == lane_index();
  }

  __device__ unsigned count() const { return __popc(members); }

  /// Leaves the totals in the leader, by pointer jumping.
  template <int kCount>
  __device__ void add_up(long long (&sums)[kCount]) const {
    int next = __ffs(members & (~1U << lane_index())) - 1;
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

  unsigned members;
  bool leads;
};

template <int kCount>
__device__ void add_atomically(long long (&totals)[kCount], const long long (&sums)[kCount]) {
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    atomicAdd(reinterpret_cast<unsigned long long*>(totals + i), sums[i]);
}

}  // namespace voxpix::ndt::detail
