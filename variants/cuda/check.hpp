#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include <voxpix/error.hpp>

namespace voxpix::device {

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for this call
  throw CudaError(std::string(call) + " failed: " + cudaGetErrorName(status) + " (" +
                  cudaGetErrorString(status) + ")");
}

/// For destructors, which may not throw and may run after the runtime has shut down.
inline void discard(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
}

}  // namespace voxpix::device

#define VOXPIX_CUDA_CHECK(call) ::voxpix::device::check((call), #call)
