#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>

#include "common/fork_count.hpp"
#include "cuda/context.hpp"

namespace voxpix::device {
namespace {

constexpr const char* kForked =
    "CUDA does not work in a child of fork() once the parent has used it; use the cpu backend, or "
    "start the child with exec (in Python, the method `spawn`)";

std::atomic<int> forks_when_started{-1};
std::atomic<std::uint64_t> proven_gpus{0};

/// Is compiled for the same architectures as every other kernel.
__global__ void probe() {}

std::string reason_for(cudaError_t status) {
  discard(status);
  if (status == cudaErrorInsufficientDriver) return "no GPU driver, or one too old for this CUDA";
  const std::string text = std::string("no usable GPU: ") + cudaGetErrorString(status);
  return status == cudaErrorInitializationError ? text + ". " + kForked : text;
}

std::string reason_not_to_load(int ordinal) {
  const ScopedDevice scope(ordinal);
  const int capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                         attribute(cudaDevAttrComputeCapabilityMinor);
  if (capability < 75) return "the GPU is older than sm_75";
  const OutsideCapture outside;
  cudaFuncAttributes attributes;
  const cudaError_t status =
      cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe));
  discard(status);
  if (status == cudaSuccess) return "";
  const std::string card = std::to_string(capability);
  const bool has_context = cudaFree(nullptr) == cudaSuccess;
  if (!has_context) return reason_for(status);
  return "this build's kernels cannot be loaded on the GPU, which is sm_" + card + ": " +
         cudaGetErrorString(status) + ". Build with -DCMAKE_CUDA_ARCHITECTURES=" + card +
         ", or update the driver";
}

}  // namespace

bool is_forked() noexcept {
  return forks_when_started >= 0 && forks_when_started != voxpix::detail::fork_count();
}

void require_own_context() {
  if (is_forked()) throw Unavailable(kForked);
}

bool kernels_can_start_early() {
  const OutsideCapture outside;
  cudaFuncAttributes attributes{};
  VOXPIX_CUDA_CHECK(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe)));
  return attributes.ptxVersion >= 90;
}

std::string unavailable_reason(int ordinal) {
  if (is_forked()) return kForked;
  int count = 0;
  if (const auto status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return reason_for(status);
  }
  forks_when_started = voxpix::detail::fork_count();
  if (ordinal >= count) {
    return "there is no GPU " + std::to_string(ordinal) + "; this machine has " +
           std::to_string(count) + ", numbered from 0";
  }
  try {
    if (ordinal < 0) ordinal = current_device();
    // A failure is not remembered: the GPU may only have been full, or taken.
    const std::uint64_t bit = ordinal < 64 ? std::uint64_t{1} << ordinal : 0;
    if ((proven_gpus & bit) != 0) return "";
    std::string reason = reason_not_to_load(ordinal);
    if (reason.empty()) proven_gpus |= bit;
    return reason;
  } catch (const CudaError& error) {
    return std::string("no usable GPU: ") + error.what();
  }
}

}  // namespace voxpix::device
