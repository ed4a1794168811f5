#pragma once

#include "cuda/warp.cuh"
#include "lcm/formulas.hpp"

namespace voxpix::lcm::detail {

__device__ __forceinline__ Moments warp_sum(Moments moments) {
  return {voxpix::warp_sum(moments.sum), voxpix::warp_sum(moments.squares)};
}

/// The block's total, in its first warp. The order of the additions is fixed, so it is the same on
/// every run. A kernel may call this once.
__device__ __forceinline__ Moments block_sum(Moments moments) {
  __shared__ Moments warps[kWarpSize];
  moments = warp_sum(moments);
  if (lane_index() == 0) warps[warp_in_block()] = moments;
  __syncthreads();
  if (threadIdx.x >= kWarpSize) return {};
  return warp_sum(threadIdx.x < blockDim.x / kWarpSize ? warps[threadIdx.x] : Moments{});
}

}  // namespace voxpix::lcm::detail
