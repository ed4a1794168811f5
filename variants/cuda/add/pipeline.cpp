#include "cuda/add/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "common/host_device.hpp"
#include "cpu/threads.hpp"

namespace voxpix::add::detail {
namespace {

constexpr std::size_t kXyzBytes = 3 * sizeof(float);
constexpr std::size_t kPinnedChunkBytes = 8 << 20;
constexpr std::size_t kPinnedLanes = 4;
constexpr std::size_t kMinChunkBytes = 128 << 10;
/// Up to here a kernel works on host memory in place, which is one call instead of three. Staged
/// chunks are no larger, so they also stay in the CPU's cache.
constexpr std::size_t kDirectBytes = 256 << 10;
constexpr int kMaxCopyingThreads = 16;

std::size_t pinned_chunk_bytes(std::size_t cloud_bytes) {
  return std::clamp(cloud_bytes / 8, kMinChunkBytes, kPinnedChunkBytes);
}

/// Rooms start on whole cache lines, for the copy engine's sake.
std::size_t room_floats(std::size_t cloud_bytes) {
  return voxpix::detail::round_up<std::size_t>(pinned_chunk_bytes(cloud_bytes), 512) /
         sizeof(float);
}

void copy_coordinates(MutablePointView to, PointView from) {
  if (to.stride == from.stride) {
    std::memcpy(to.data, from.data, from.extent_bytes());
    return;
  }
  for (std::size_t index = 0; index < from.size; ++index) {
    __builtin_prefetch(from[index + 256]);
    __builtin_prefetch(to[index + 256], 1);
    std::memcpy(to[index], from[index], kXyzBytes);
  }
}

}  // namespace

/// Hands out a cloud piece by piece, to any number of threads.
class Pipeline::Chunks {
 public:
  Chunks(MutablePointView points, std::size_t points_each) : points_(points), each_(points_each) {}

  std::size_t count() const { return voxpix::detail::divide_up(points_.size, each_); }

  /// An empty view once all are taken.
  MutablePointView take() {
    const std::size_t first = taken_.fetch_add(each_);
    if (first >= points_.size) return {};
    return points_.slice(first, std::min(each_, points_.size - first));
  }

 private:
  MutablePointView points_;
  std::size_t each_;
  std::atomic<std::size_t> taken_{0};
};

void round_trip(const Kernel& kernel, MutablePointView host_points, float* room, Stream stream) {
  device::copy(room, host_points.data, host_points.extent_bytes(), stream);
  kernel.launch({room, host_points.size, host_points.stride, Memory::device}, stream);
  device::copy(host_points.data, room, host_points.extent_bytes(), stream);
}

Pipeline::Pipeline(device::Queue& queue, const Kernel& kernel, int threads)
    : kernel_(kernel),
      device_(queue.device()),
      threads_(std::min(threads, kMaxCopyingThreads)),
      rooms_(queue),
      staging_(queue) {}

void Pipeline::reserve(std::size_t points, std::size_t stride) {
  reserve_rooms(points * stride);
  reserve_staging(points);
}

void Pipeline::create_streams(std::size_t count) {
  while (streams_.size() < count) streams_.push_back(device::make_stream());
}

float* Pipeline::reserve_rooms(std::size_t cloud_bytes) {
  create_streams(kPinnedLanes);
  return rooms_.reserve(kPinnedLanes * room_floats(cloud_bytes),
                        kPinnedLanes * room_floats(voxpix::detail::with_headroom(cloud_bytes)));
}

void Pipeline::reserve_staging(std::size_t points) {
  const auto floats_for = [this](std::size_t count) {
    const std::size_t max_lanes = count / (kMinChunkBytes / kXyzBytes) + 2;
    return std::min<std::size_t>(2 * threads_, max_lanes) * kDirectBytes / sizeof(float);
  };
  voxpix::detail::start_threads(threads_);
  staging_.reserve(floats_for(points), floats_for(voxpix::detail::with_headroom(points)));
  create_streams(staging_.bytes() / kDirectBytes);
}

void Pipeline::start_pinned(MutablePointView points) {
  const std::size_t extent = points.extent_bytes();
  const std::size_t bytes =
      extent <= kDirectBytes ? extent + points.stride : pinned_chunk_bytes(extent);
  Chunks chunks(points, std::max<std::size_t>(1, bytes / points.stride));
  float* const rooms = reserve_rooms(extent);
  busy_lanes_ = std::min(chunks.count(), kPinnedLanes);
  for (std::size_t index = 0; index < chunks.count(); ++index) {
    const std::size_t lane = index % busy_lanes_;
    const MutablePointView chunk = chunks.take();
    if (chunk.extent_bytes() <= kDirectBytes) {
      kernel_.launch(chunk, streams_[lane].get());
    } else {
      round_trip(kernel_, chunk, rooms + lane * room_floats(extent), streams_[lane].get());
    }
  }
}

void Pipeline::wait() {
  for (std::size_t lane = 0; lane < busy_lanes_; ++lane) device::synchronize(streams_[lane].get());
}

/// While one lane's chunk is on the GPU, the thread empties and refills the other's.
void Pipeline::stage_chunks(Chunks& chunks, std::size_t first_lane) const {
  MutablePointView in_flight[2];
  for (int turn = 0;; turn ^= 1) {
    Stream stream = streams_[first_lane + turn].get();
    float* const staging = staging_.data() + (first_lane + turn) * kDirectBytes / sizeof(float);
    MutablePointView& chunk = in_flight[turn];
    if (chunk.size > 0) {
      device::synchronize(stream);
      copy_coordinates(chunk, {staging, chunk.size});
    }
    chunk = chunks.take();
    if (chunk.size > 0) {
      copy_coordinates({staging, chunk.size}, chunk);
      kernel_.launch({staging, chunk.size}, stream);
    } else if (in_flight[turn ^ 1].size == 0) {
      return;
    }
  }
}

void Pipeline::run_pageable(MutablePointView points) {
  const std::size_t bytes =
      std::clamp(points.size * kXyzBytes / (2 * threads_), kMinChunkBytes, kDirectBytes);
  Chunks chunks(points, bytes / kXyzBytes);
  const auto workers = static_cast<int>(
      std::min<std::size_t>(threads_, voxpix::detail::divide_up<std::size_t>(chunks.count(), 2)));
  reserve_staging(points.size);
  voxpix::detail::parallel_parts(workers, threads_, [&](int worker) {
    // A helper keeps this GPU, since going back to its first would create a context there.
    if (device::current_device() != device_) VOXPIX_CUDA_CHECK(cudaSetDevice(device_));
    stage_chunks(chunks, 2 * worker);
  });
}

}  // namespace voxpix::add::detail
