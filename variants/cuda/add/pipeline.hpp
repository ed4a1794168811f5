#pragma once

#include <cstddef>
#include <vector>

#include "cuda/add/kernel.hpp"
#include "cuda/queue.hpp"

namespace voxpix::add::detail {

/// Upload, kernel and download in a row, on one stream. `room` is device memory for the points.
void round_trip(const Kernel& kernel, MutablePointView host_points, float* room, Stream stream);

/// Sends a host cloud through the GPU in chunks, on several streams, so that uploads, kernels and
/// downloads overlap. Its memory does not grow past a few chunks.
class Pipeline {
 public:
  Pipeline(device::Queue& queue, const Kernel& kernel, int threads);

  /// For both kinds of memory.
  void reserve(std::size_t points, std::size_t stride);

  /// Queues all the work for points in pinned memory; `wait` sees it through.
  void start_pinned(MutablePointView points);
  void wait();

  /// The driver copies pageable memory on one thread, and does not overlap the two directions. So
  /// here several threads each copy chunks through pinned memory of their own.
  void run_pageable(MutablePointView points);

 private:
  class Chunks;

  void create_streams(std::size_t count);
  float* reserve_rooms(std::size_t cloud_bytes);
  void reserve_staging(std::size_t points);
  void stage_chunks(Chunks& chunks, std::size_t first_lane) const;

  Kernel kernel_;
  int device_;
  int threads_;
  // A lane is what a chunk in flight needs: a stream, and its part of one of the two scratches.
  std::vector<device::OwnedStream> streams_;
  device::Scratch<float> rooms_;
  device::PinnedScratch<float> staging_;
  std::size_t busy_lanes_ = 0;
};

}  // namespace voxpix::add::detail
