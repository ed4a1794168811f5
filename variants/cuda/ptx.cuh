#pragma once

#include <cuda_runtime.h>

// What differs between architectures, and in the emulator that the tests use.
namespace voxpix::device {

/// For launch bounds, which may not ask for more.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
constexpr int kFullBlocksOnMultiprocessor = 2;  // of 1,024 threads
#else
constexpr int kFullBlocksOnMultiprocessor = 1;
#endif

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Opens a kernel in a chain of short ones. Each is then on the card before it is due, and starts
/// with no gap.
__device__ inline void take_turn_in_chain() {
  let_next_kernel_start();
  wait_for_previous_kernel();
}

/// The shared memory that the launch asked for, aligned to 16 bytes.
__device__ __forceinline__ void* dynamic_shared_memory() {
#ifdef __CUDACC__
  extern __shared__ uint4 memory[];
  return memory;
#else
  return emulator::dynamic_shared_memory();
#endif
}

/// a * b + c, with denormals kept whatever the compiler's flags.
__device__ __forceinline__ float fma_keeping_denormals(float a, float b, float c) {
#ifdef __CUDACC__
  float result;
  asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  return result;
#else
  return fmaf(a, b, c);
#endif
}

/// Good to one unit in the last place.
__device__ __forceinline__ float rough_reciprocal(float value) {
#ifdef __CUDACC__
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(value));
  return reciprocal;
#else
  return 1 / value;
#endif
}

}  // namespace voxpix::device
