#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include <voxpix/execution.hpp>

#include "cuda/check.hpp"

namespace voxpix::device {

/// How a kernel is launched. Every kernel goes through here.
class Launch {
 public:
  Launch(dim3 grid, dim3 block, Stream stream, std::size_t shared_bytes = 0)
      : config_{grid, block, shared_bytes, stream, attributes_, 0} {}
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  /// All blocks run at once, so they may wait for each other. If the stream's share of the card is
  /// too small for that, the kernel gets fewer blocks. That is always a multiple of `groups`,
  /// and a block that is alone in its group must wait for no other.
  Launch& cooperative(unsigned groups = 1) {
    groups_ = groups;
    add(cudaLaunchAttributeCooperative).cooperative = 1;
    return *this;
  }

  /// The kernel may start before the previous one ends, and calls wait_for_previous_kernel.
  Launch& early_if(bool early) {
    if (early) {
      add(cudaLaunchAttributeProgrammaticStreamSerialization)
          .programmaticStreamSerializationAllowed = 1;
    }
    return *this;
  }

  template <class... Parameters, class... Arguments>
  void run(const char* name, void (*kernel)(Parameters...), const Arguments&... arguments) {
    cudaError_t status = cudaLaunchKernelEx(&config_, kernel, arguments...);
    while (status == cudaErrorCooperativeLaunchTooLarge && config_.gridDim.x > groups_) {
      discard(status);
      config_.gridDim.x = config_.gridDim.x / groups_ / 2 * groups_;
      if (config_.gridDim.x == groups_ && groups_ > 1) config_.numAttrs = 0;
      status = cudaLaunchKernelEx(&config_, kernel, arguments...);
    }
    check(status, name);
  }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    attributes_[config_.numAttrs].id = id;
    return attributes_[config_.numAttrs++].val;
  }

  cudaLaunchAttribute attributes_[2]{};
  cudaLaunchConfig_t config_;
  unsigned groups_ = 1;
};

/// How many of a kernel's blocks fit on one multiprocessor.
template <class Kernel>
int resident_blocks(Kernel* kernel, int block) {
  int blocks = 0;
  VOXPIX_CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, 0));
  return blocks;
}

}  // namespace voxpix::device
