#pragma once

#include <voxpix/point_view.hpp>

#include "cuda/queue.hpp"

namespace voxpix::ndt::detail {

/// Device memory for a cloud that arrives on the host.
class PointBuffer {
 public:
  explicit PointBuffer(device::Queue& queue, int threads = 1)
      : queue_(queue), threads_(threads), floats_(queue), packed_(queue) {}

  void reserve(std::size_t points, std::size_t stride);

  /// The view itself if it is on the device, and else a copy of it there, which is only queued.
  PointView on_device(PointView points);

 private:
  PointView pack_and_fetch(PointView points);

  device::Queue& queue_;
  int threads_;
  device::Scratch<float> floats_;
  device::PinnedScratch<float> packed_;
  std::uint64_t packed_is_free_after_ = 0;  // so many of the queue's waits
};

}  // namespace voxpix::ndt::detail
