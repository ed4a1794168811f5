#include "cuda/fetch.hpp"

#include "common/host_device.hpp"
#include "cuda/launch.hpp"
#include "cuda/ptx.cuh"

namespace voxpix::device {
namespace {

__global__ void fetch_kernel(const uint4* from_host, uint4* to, unsigned count) {
  let_next_kernel_start();
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) to[index] = from_host[index];
}

}  // namespace

void fetch(void* to, const void* from_pinned, std::size_t bytes, Stream stream) {
  constexpr unsigned kBlock = 256;
  const unsigned vectors = bytes / sizeof(uint4);
  Launch(detail::divide_up(vectors, kBlock), kBlock, stream)
      .run("fetch", fetch_kernel, static_cast<const uint4*>(from_pinned), static_cast<uint4*>(to),
           vectors);
}

}  // namespace voxpix::device
