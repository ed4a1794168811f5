#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/headroom.hpp"
#include "cuda/context.hpp"
#include "device/buffer.hpp"

namespace voxpix::device {

inline cudaMemoryType memory_type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  VOXPIX_CUDA_CHECK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

/// A point in a stream's work, for which other streams can wait. It is of the current GPU.
class Event {
 public:
  Event() { VOXPIX_CUDA_CHECK(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() {
    if (!is_forked()) discard(cudaEventDestroy(event_));
  }

  void record(Stream stream) { VOXPIX_CUDA_CHECK(cudaEventRecord(event_, stream)); }
  void hold_up(Stream stream) const { VOXPIX_CUDA_CHECK(cudaStreamWaitEvent(stream, event_, 0)); }
  void wait() const { VOXPIX_CUDA_CHECK(cudaEventSynchronize(event_)); }

 private:
  cudaEvent_t event_ = nullptr;
};

/// An object's GPU and stream, and the memory that it has outgrown.
class Queue {
 public:
  /// How much a Scratch takes when it first allocates.
  enum class Sizing { with_headroom, exact };

  explicit Queue(const Execution& execution);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  /// Starts each of an engine's calls, which may come from any thread. Hold the result to its end.
  [[nodiscard]] ScopedDevice begin_call(Sizing sizing = Sizing::with_headroom);

  /// For a call that reads host memory or waits, which a graph cannot replay.
  void refuse_capture(const char* call) const;

  /// The new stream first waits for what is queued on the old one, since they share the scratch.
  void set_stream(Stream stream);

  void wait();
  /// Whether `wait` would return, or throw, at once.
  bool is_idle() const;
  /// Waits until `has_ended` sees the last kernel's last stores to pinned memory. That saves the
  /// time that the driver takes to see the kernel end.
  template <class Condition>
  void watch(Condition has_ended) {
    constexpr int kMaxLooks = 1 << 18;
    int looks_left = shares_managed_memory_ ? kMaxLooks : 0;
    while (looks_left > 0 && !has_ended()) --looks_left;
    if (looks_left == 0) synchronize(stream_);
    std::atomic_thread_fence(std::memory_order_acquire);
    ++waits_;
  }
  std::uint64_t waits() const { return waits_; }

  int device() const { return device_; }
  Stream stream() const { return stream_; }
  int multiprocessors() const { return multiprocessors_; }
  bool starts_early() const { return starts_early_; }

  /// Whether this is managed memory on Jetson or under WSL. There the host may not touch it from
  /// any launch until it has waited for the GPU.
  bool is_closed_to_host(const void* pointer) const;

  /// Frees it once the stream has got here, or else keeps it for as long as the queue lives.
  void release(Block& block);

  /// Replaces `block` by one of `roomy_bytes`, or at least `bytes`. Its contents are lost.
  void grow(Block& block, Space space, std::size_t bytes, std::size_t roomy_bytes);

 private:
  int device_;
  Stream stream_;
  int multiprocessors_ = 0;
  bool starts_early_ = false;
  bool shares_managed_memory_ = true;
  std::optional<Event> handover_;
  Sizing sizing_ = Sizing::with_headroom;
  bool capturing_ = false;
  bool ever_captured_ = false;
  std::uint64_t waits_ = 0;
  std::vector<Block> outgrown_;
};

/// Typed, uninitialised memory that grows with the input, without making any stream wait.
template <class T, Space kSpace = Space::device>
class Scratch {
 public:
  explicit Scratch(Queue& queue) : queue_(queue) {}

  /// Makes room for `count` elements. If it has to grow, it takes `roomy_count`.
  T* reserve(std::size_t count, std::size_t roomy_count) {
    if (count * sizeof(T) > block_.bytes()) {
      queue_.grow(block_, kSpace, count * sizeof(T), roomy_count * sizeof(T));
    }
    return data();
  }
  T* reserve(std::size_t count) { return reserve(count, detail::with_headroom(count)); }

  void release() { queue_.release(block_); }
  /// Both are of one queue.
  void swap(Scratch& other) noexcept { std::swap(block_, other.block_); }

  T* data() const { return static_cast<T*>(block_.data()); }
  std::size_t size() const { return bytes() / sizeof(T); }
  std::size_t bytes() const { return block_.bytes(); }

 private:
  Queue& queue_;
  Block block_;
};

template <class T>
using PinnedScratch = Scratch<T, Space::pinned>;

}  // namespace voxpix::device
