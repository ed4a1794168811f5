#include "cuda/queue.hpp"

#include <string>

namespace voxpix::device {
namespace {

/// A first input that needs more is seldom one of a stream, and its headroom would be costly.
constexpr std::size_t kMaxFirstBytesWithHeadroom = 128 << 20;

bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  VOXPIX_CUDA_CHECK(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace

Queue::Queue(const Execution& execution)
    : device_(execution.device < 0 ? current_device() : execution.device),
      stream_(execution.stream) {
  const ScopedDevice scope(device_);
  multiprocessors_ = multiprocessors_of(stream_);
  starts_early_ = kernels_can_start_early();
  shares_managed_memory_ = attribute(cudaDevAttrConcurrentManagedAccess) != 0;
  handover_.emplace();
}

ScopedDevice Queue::begin_call(Sizing sizing) {
  require_own_context();
  ScopedDevice scope(device_);
  capturing_ = is_capturing(stream_);
  ever_captured_ = ever_captured_ || capturing_;
  sizing_ = sizing;
  return scope;
}

void Queue::refuse_capture(const char* call) const {
  if (!capturing_) return;
  throw InvalidArgument(std::string(call) + " uses the host, so a CUDA graph cannot capture it");
}

void Queue::set_stream(Stream stream) {
  if (stream == stream_) return;
  const auto call = begin_call();
  if (!capturing_ && is_capturing(stream)) {
    // A graph cannot wait for work outside it.
    const OutsideCapture outside;
    wait();
  } else {
    handover_->record(stream_);
    handover_->hold_up(stream);
  }
  multiprocessors_ = multiprocessors_of(stream);
  stream_ = stream;
}

void Queue::wait() {
  synchronize(stream_);
  ++waits_;
}

bool Queue::is_idle() const {
  const cudaError_t status = cudaStreamQuery(stream_);
  discard(status);
  return status != cudaErrorNotReady;
}

bool Queue::is_closed_to_host(const void* pointer) const {
  return !shares_managed_memory_ && memory_type_of(pointer) == cudaMemoryTypeManaged;
}

void Queue::release(Block& block) {
  // A graph may use the old memory for as long as the object lives, and freeing pinned memory
  // would wait for the whole GPU. Blocks grow by 60%, so what is kept is under twice the last.
  if (!ever_captured_) block.try_to_release_on(stream_);
  if (block.data() != nullptr) outgrown_.push_back(std::move(block));
}

void Queue::grow(Block& block, Space space, std::size_t bytes, std::size_t roomy_bytes) {
  if (block.data() == nullptr && (sizing_ == Sizing::exact || bytes > kMaxFirstBytesWithHeadroom)) {
    roomy_bytes = bytes;
  }
  release(block);
  try {
    block = Block(space, roomy_bytes);
  } catch (const CudaError&) {
    if (!capturing_) wait();  // which hands back the old memory
    block = Block(space, bytes);
  }
}

}  // namespace voxpix::device
