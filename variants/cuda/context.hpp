#pragma once

#include <utility>

#include <voxpix/execution.hpp>

#include "cuda/check.hpp"
#include "device/runtime.hpp"

// The state that CUDA keeps for the process and for the calling thread.
namespace voxpix::device {

/// Whether a parent of this process had started CUDA, which then does not work here.
bool is_forked() noexcept;
/// Throws Unavailable if so.
void require_own_context();

/// An attribute of the calling thread's GPU.
inline int attribute(cudaDeviceAttr which) {
  int value = 0;
  VOXPIX_CUDA_CHECK(cudaDeviceGetAttribute(&value, which, current_device()));
  return value;
}

/// Whether the code that the calling thread's GPU runs lets a kernel start before the previous one
/// ends. What a new GPU compiles from older PTX lacks the wait that makes it safe.
bool kernels_can_start_early();

/// The multiprocessors that a stream's kernels may use: fewer than the card's in a green context.
int multiprocessors_of(Stream stream);

/// Makes a GPU the calling thread's until the end of the scope. Streams and device memory belong
/// to the GPU that was current when they were made.
class ScopedDevice {
 public:
  explicit ScopedDevice(int ordinal) : previous_(current_device()), changed_(ordinal != previous_) {
    if (changed_) VOXPIX_CUDA_CHECK(cudaSetDevice(ordinal));
  }
  ScopedDevice(ScopedDevice&& other) noexcept
      : previous_(other.previous_), changed_(std::exchange(other.changed_, false)) {}
  ScopedDevice& operator=(ScopedDevice&&) = delete;
  ~ScopedDevice() {
    if (changed_) discard(cudaSetDevice(previous_));
  }

 private:
  int previous_;
  bool changed_;
};

/// Until the end of the scope, allocating or waiting does not spoil a graph that is being captured.
class OutsideCapture {
 public:
  OutsideCapture() { discard(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { discard(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace voxpix::device
