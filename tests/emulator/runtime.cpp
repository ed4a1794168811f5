#include <cuda_runtime.h>
#include <sys/mman.h>

#include <map>
#include <mutex>

#include "cuda/context.hpp"
#include "emulator/machine.hpp"

struct CUstream_st {
  int gpu;
};

namespace emulator {
namespace {

constexpr int kSharedBytes = 64 << 10;

struct Allocation {
  std::size_t bytes;
  cudaMemoryType type;
};

std::mutex gpu_mutex;  // the GPUs do one thing at a time
std::map<const char*, Allocation> allocations;
thread_local int current_gpu = 0;

void open_managed_memory(bool open) {
  if (machine().shares_managed_memory) return;
  mprotect(managed_memory(), kManagedBytes, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

/// Does the work at once, if the stream is the current GPU's.
template <class Work>
cudaError_t on_stream(cudaStream_t stream, Work work) {
  if (stream != nullptr && stream->gpu != current_gpu) return cudaErrorInvalidResourceHandle;
  const std::lock_guard<std::mutex> lock(gpu_mutex);
  open_managed_memory(true);
  work();
  open_managed_memory(false);
  return cudaSuccess;
}

/// Of the exact size and never zeroed, so that AddressSanitizer and the results show any misuse.
cudaError_t allocate(void** pointer, std::size_t bytes, cudaMemoryType type) {
  if (bytes > machine().max_allocation_bytes || posix_memalign(pointer, 256, bytes) != 0) {
    return cudaErrorMemoryAllocation;
  }
  std::memset(*pointer, 0xa5, bytes);
  const std::lock_guard<std::mutex> lock(gpu_mutex);
  allocations[static_cast<char*>(*pointer)] = {bytes, type};
  ++machine().allocations;
  return cudaSuccess;
}

cudaError_t release(void* pointer, int waits) {
  if (pointer == nullptr) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(gpu_mutex);
  if (allocations.erase(static_cast<char*>(pointer)) == 0) return cudaErrorInvalidValue;
  std::free(pointer);
  machine().waiting_frees += waits;
  return cudaSuccess;
}

}  // namespace

Machine& machine() {
  static Machine state;
  return state;
}

void* managed_memory() {
  static void* const region =
      mmap(nullptr, kManagedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return region;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  const dim3 grid = config.gridDim;
  const unsigned block = config.blockDim.x * config.blockDim.y;
  if (min({grid.x, grid.y, grid.z, block}) == 0 || max(grid.y, grid.z) > 65535 || block > 1024 ||
      config.dynamicSmemBytes > kSharedBytes) {
    return cudaErrorInvalidConfiguration;
  }
  const bool cooperative = std::any_of(
      config.attrs, config.attrs + config.numAttrs,
      [](const auto& attribute) { return attribute.id == cudaLaunchAttributeCooperative; });
  if (cooperative && static_cast<int>(grid.x) > machine().resident_blocks) {
    ++machine().refused_launches;
    return cudaErrorCooperativeLaunchTooLarge;
  }
  return on_stream(config.stream, [&] {
    ++machine().launches[current_gpu];
    run_grid(config, cooperative, thread);
  });
}

}  // namespace emulator

using emulator::machine;

int voxpix::device::multiprocessors_of(Stream /*stream*/) { return machine().stream_share; }

const char* cudaGetErrorName(cudaError_t status) {
  constexpr const char* kNames[] = {"success",
                                    "invalid value",
                                    "out of memory",
                                    "initialization error",
                                    "invalid configuration",
                                    "insufficient driver",
                                    "unsupported PTX version",
                                    "invalid resource handle",
                                    "cooperative launch too large"};
  return kNames[status];
}

const char* cudaGetErrorString(cudaError_t status) { return cudaGetErrorName(status); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = emulator::current_gpu;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  emulator::current_gpu = ordinal;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int /*ordinal*/) {
  const std::map<cudaDeviceAttr, int> values = {
      {cudaDevAttrComputeCapabilityMajor, 7},
      {cudaDevAttrComputeCapabilityMinor, 5},
      {cudaDevAttrConcurrentManagedAccess, machine().shares_managed_memory ? 1 : 0},
      {cudaDevAttrCooperativeLaunch, 1},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, emulator::kSharedBytes},
      {cudaDevAttrMaxThreadsPerMultiProcessor, 1024},
      {cudaDevAttrMultiProcessorCount, emulator::Machine::kMultiprocessors}};
  *value = values.at(which);
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  attributes->ptxVersion = 75;
  return machine().kernels_load ? cudaSuccess : cudaErrorUnsupportedPtxVersion;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return emulator::allocate(pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return emulator::allocate(pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void* pointer) { return emulator::release(pointer, 1); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return emulator::release(pointer, 0); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const auto holds = [pointer](const void* first, std::size_t bytes) {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(first) <
           bytes;
  };
  const bool managed = holds(emulator::managed_memory(), emulator::kManagedBytes);
  *attributes = {managed ? cudaMemoryTypeManaged : cudaMemoryTypeUnregistered, pointer};
  const std::lock_guard<std::mutex> lock(emulator::gpu_mutex);
  for (const auto& [first, allocation] : emulator::allocations) {
    if (holds(first, allocation.bytes)) attributes->type = allocation.type;
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                              int /*kind*/, cudaStream_t stream) {
  return emulator::on_stream(stream, [&] {
    for (std::size_t row = 0; row < rows; ++row) {
      std::memcpy(static_cast<char*>(to) + row * to_pitch,
                  static_cast<const char*>(from) + row * from_pitch, row_bytes);
    }
  });
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  return emulator::on_stream(stream, [&] {
    ++machine().fills;
    std::memset(to, byte, bytes);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st{emulator::current_gpu};
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

/// So that what the host does while it waits is tested too.
cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return cudaErrorNotReady; }

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  ++emulator::machine().waits;
  emulator::open_managed_memory(true);
  return cudaSuccess;
}
