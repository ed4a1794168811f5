#pragma once

#ifdef __CUDACC__
#define VOXPIX_HD __host__ __device__ __forceinline__
#else
#define VOXPIX_HD inline __attribute__((always_inline))
#endif

// Loops over small arrays must unroll, or the arrays leave the registers.
#if defined(VOXPIX_UNROLL)
// The build has its own.
#elif defined(__CUDA_ARCH__) || defined(__clang__)
#define VOXPIX_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define VOXPIX_UNROLL
#else
#define VOXPIX_UNROLL _Pragma("GCC unroll 32")
#endif

namespace voxpix::detail {

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace voxpix::detail
