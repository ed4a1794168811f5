#pragma once

#include <cstdint>

#include "common/host_device.hpp"

namespace voxpix::ndt::detail {

constexpr int kMaxLevels = 8;
constexpr std::uint32_t kMaxPoints = 1U << 28;
constexpr std::uint32_t kMaxGuesses = 1U << 20;
constexpr std::uint32_t kMaxCheckedGuesses = 16;

/// One voxel size's constants.
struct Level {
  float size;
  float inverse_size;
  float sharpness;  // PCL's d2
  float smoothing;  // added to each variance
  unsigned min_points;
};

/// Which levels a solve visits, and when it stops.
struct Schedule {
  int first_level;
  int last_level;
  int max_iterations;
  float tolerance;
};

struct Levels {
  Level at[kMaxLevels];
  int count;
};

/// The source points that a level scores: all at the last level, and an even sample before it.
struct Sample {
  static constexpr std::uint32_t kMaxCoarseSize = 5 * 4096 / 4;

  VOXPIX_HD Sample(std::uint32_t points, bool coarse)
      : stride(coarse ? coarse_stride(points) : 1), size(points / stride) {}

  /// One of every `stride`.
  VOXPIX_HD static Sample every(std::uint32_t stride, std::uint32_t points) {
    Sample sample(points / stride, false);
    sample.stride = stride;
    return sample;
  }

  /// A quarter of the points, but about 500 at least and about 4,096 at most.
  VOXPIX_HD static std::uint32_t coarse_stride(std::uint32_t points) {
    if (points < 2000) return points < 500 ? 1 : points / 500;
    return points < 4 * 4096 ? 4 : points / 4096;
  }

  /// Jittered, because a fixed stride can pick a single ring of a spinning lidar.
  VOXPIX_HD std::uint32_t operator[](std::uint32_t index) const {
    const std::uint64_t jitter = index * 0x9e3779b9U;
    return index * stride + static_cast<std::uint32_t>(jitter * stride >> 32);
  }

  std::uint32_t stride;
  std::uint32_t size;
};

}  // namespace voxpix::ndt::detail
