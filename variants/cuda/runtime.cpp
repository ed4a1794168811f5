#include "device/runtime.hpp"

#include <atomic>

#include "cuda/context.hpp"

namespace voxpix::device {
namespace {

std::atomic<std::size_t> device_bytes{0};

}  // namespace

int current_device() {
  int ordinal = 0;
  VOXPIX_CUDA_CHECK(cudaGetDevice(&ordinal));
  return ordinal;
}

Allocation allocate(Space space, std::size_t bytes) {
  const OutsideCapture outside;
  Allocation allocation{nullptr, bytes, space, current_device()};
  if (space == Space::pinned) {
    VOXPIX_CUDA_CHECK(
        cudaHostAlloc(&allocation.data, bytes, cudaHostAllocPortable | cudaHostAllocMapped));
  } else {
    VOXPIX_CUDA_CHECK(cudaMalloc(&allocation.data, bytes));
    device_bytes += bytes;
  }
  return allocation;
}

void release(const Allocation& allocation) noexcept {
  if (allocation.data == nullptr || is_forked()) return;
  if (allocation.space == Space::device) device_bytes -= allocation.bytes;
  try {
    // On another GPU, this call would create a context there.
    const ScopedDevice scope(allocation.device);
    const OutsideCapture outside;
    discard(allocation.space == Space::pinned ? cudaFreeHost(allocation.data)
                                              : cudaFree(allocation.data));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the runtime has shut down
  }
}

bool release_on(Stream stream, const Allocation& allocation) noexcept {
  if (allocation.data == nullptr || allocation.space != Space::device) return false;
  const OutsideCapture outside;
  const cudaError_t status = cudaFreeAsync(allocation.data, stream);
  discard(status);
  if (status == cudaSuccess) device_bytes -= allocation.bytes;
  return status == cudaSuccess;
}

std::size_t bytes_in_use() { return device_bytes; }

void copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes > 0) VOXPIX_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
               std::size_t row_bytes, std::size_t rows, Stream stream) {
  if (to_pitch == row_bytes && from_pitch == row_bytes) {
    copy(to, from, row_bytes * rows, stream);
  } else {
    VOXPIX_CUDA_CHECK(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows,
                                        cudaMemcpyDefault, stream));
  }
}

void fill(void* to, int byte, std::size_t bytes, Stream stream) {
  if (bytes > 0) VOXPIX_CUDA_CHECK(cudaMemsetAsync(to, byte, bytes, stream));
}

void synchronize(Stream stream) { VOXPIX_CUDA_CHECK(cudaStreamSynchronize(stream)); }

void synchronize(Stream stream, int ordinal) {
  require_own_context();
  const ScopedDevice scope(ordinal < 0 ? current_device() : ordinal);
  synchronize(stream);
}

Stream create_stream() {
  Stream stream = nullptr;
  VOXPIX_CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void destroy_stream(Stream stream) noexcept {
  if (!is_forked()) discard(cudaStreamDestroy(stream));
}

}  // namespace voxpix::device
