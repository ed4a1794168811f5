#include "runner/machine/gpu.hpp"

#include <array>

#include "cuda/context.hpp"

namespace voxpix::harness::gpu {
namespace {

Facts read_facts() {
  cudaDeviceProp properties{};
  std::array<char, 32> bus_id{};
  int driver = 0;
  VOXPIX_CUDA_CHECK(cudaGetDeviceProperties(&properties, 0));
  VOXPIX_CUDA_CHECK(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), 0));
  VOXPIX_CUDA_CHECK(cudaDriverGetVersion(&driver));
  return {properties.name,
          {properties.uuid.bytes, sizeof properties.uuid.bytes},
          bus_id.data(),
          std::to_string(properties.major) + "." + std::to_string(properties.minor),
          std::to_string(driver / 1000) + "." + std::to_string(driver % 1000 / 10),
          properties.multiProcessorCount,
          properties.totalGlobalMem,
          static_cast<std::size_t>(properties.l2CacheSize),
          device::attribute(cudaDevAttrComputeMode) != cudaComputeModeDefault};
}

cudaEvent_t create_event() {
  cudaEvent_t event = nullptr;
  VOXPIX_CUDA_CHECK(cudaEventCreate(&event));
  return event;
}

}  // namespace

const Facts& facts() {
  static const Facts read = read_facts();
  return read;
}

void select(int ordinal) {
  if (const std::string reason = device::unavailable_reason(ordinal); !reason.empty()) {
    throw Unavailable(reason);
  }
  VOXPIX_CUDA_CHECK(cudaSetDevice(ordinal));
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  VOXPIX_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return free;
}

Stream create_blocking_stream() {
  Stream stream = nullptr;
  VOXPIX_CUDA_CHECK(cudaStreamCreate(&stream));
  return stream;
}

void wait_until_idle() { VOXPIX_CUDA_CHECK(cudaDeviceSynchronize()); }

void* allocate_managed(std::size_t bytes) {
  if (const std::size_t free = free_bytes(); bytes > free) {
    throw Unavailable(std::to_string(bytes) + " bytes of managed memory are more than the " +
                      std::to_string(free) + " free");
  }
  void* memory = nullptr;
  VOXPIX_CUDA_CHECK(cudaMallocManaged(&memory, bytes));
  return memory;
}

void free_managed(void* memory) { device::discard(cudaFree(memory)); }

double time_on_stream(Stream stream, const std::function<void()>& enqueue) {
  static cudaEvent_t start = create_event();
  static cudaEvent_t stop = create_event();
  VOXPIX_CUDA_CHECK(cudaEventRecord(start, stream));
  enqueue();
  VOXPIX_CUDA_CHECK(cudaEventRecord(stop, stream));
  VOXPIX_CUDA_CHECK(cudaEventSynchronize(stop));
  float milliseconds = 0;
  VOXPIX_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  return milliseconds;
}

void end_context() {
  VOXPIX_CUDA_CHECK(cudaDeviceSynchronize());
  VOXPIX_CUDA_CHECK(cudaDeviceReset());
}

}  // namespace voxpix::harness::gpu
