#pragma once

#include <cuda_runtime.h>

#include <cstddef>

// In the project's outermost namespace, since every kernel needs them.
namespace voxpix {

constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

__device__ __forceinline__ std::size_t thread_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ __forceinline__ int lane_index() { return threadIdx.x % kWarpSize; }
__device__ __forceinline__ int warp_in_block() { return threadIdx.x / kWarpSize; }
__device__ __forceinline__ int warps_in_block() { return blockDim.x / kWarpSize; }

/// The shuffle tells the compiler that all lanes hold one value, so what follows from it goes to
/// the uniform registers, and branches on it need no reconvergence.
__device__ inline unsigned warp_in_grid() {
  return __shfl_sync(kAllLanes, blockIdx.x * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize, 0);
}

/// Every lane gets the total, added in a fixed order.
template <class T>
__device__ __forceinline__ T warp_sum(T value) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

/// Lane 0 gets its own value back.
template <class T>
__device__ T from_previous_lane(T value) {
  return __shfl_up_sync(kAllLanes, value, 1);
}

/// Lane 31 gets its own value back.
template <class T>
__device__ T from_next_lane(T value) {
  return __shfl_down_sync(kAllLanes, value, 1);
}

}  // namespace voxpix
