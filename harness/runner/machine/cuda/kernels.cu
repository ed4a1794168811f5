#include "cuda/launch.hpp"
#include "device/buffer.hpp"
#include "runner/machine/gpu.hpp"

namespace voxpix::harness::gpu {
namespace {

constexpr int kBlock = 256;
constexpr int kBlocksAMultiprocessor = 32;
constexpr int kChains = 8;  // independent, to cover the latency of a multiply-add
constexpr int kSteps = 4096;

// Never written in fact, but the compiler cannot know, and so must do the work.
__device__ float sink;

__global__ void nothing() {}

__global__ void read_zeros(const uint4* zeros, std::size_t count) {
  unsigned seen = 0;
  for (std::size_t at = blockIdx.x * kBlock + threadIdx.x; at < count; at += gridDim.x * kBlock) {
    const uint4 words = zeros[at];
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen != 0) sink = 1;
}

__global__ void multiply_add(float half) {
  float chains[kChains];
  for (int chain = 0; chain < kChains; ++chain) chains[chain] = threadIdx.x + chain;
#pragma unroll 64
  for (int step = 0; step < kSteps; ++step) {
    for (float& value : chains) value = fmaf(value, half, 1.0F);
  }
  float sum = 0;
  for (const float value : chains) sum += value;
  if (sum < 0) sink = sum;
}

int grid() { return kBlocksAMultiprocessor * facts().multiprocessors; }

}  // namespace

void evict_l2(Stream stream) {
  device::discard(cudaCtxResetPersistingL2Cache());  // cards before Ampere have none
  static device::Buffer<uint4> zeros;
  // Several times the cache, because it does not always drop its oldest line.
  if (zeros.data() == nullptr) {
    zeros = device::Buffer<uint4>(4 * facts().l2_bytes / sizeof(uint4));
    device::fill(zeros.data(), 0, zeros.bytes(), stream);
  }
  device::Launch(grid(), kBlock, stream).run("read_zeros", read_zeros, zeros.data(), zeros.size());
}

void launch_empty_kernel(Stream stream) { device::Launch(1, 1, stream).run("nothing", nothing); }

double launch_arithmetic(Stream stream) {
  device::Launch(grid(), kBlock, stream).run("multiply_add", multiply_add, 0.5F);
  return 2.0 * grid() * kBlock * kChains * kSteps;
}

}  // namespace voxpix::harness::gpu
