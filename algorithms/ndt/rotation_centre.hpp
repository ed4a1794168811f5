#pragma once

#include <cstdint>

#include <voxpix/point_view.hpp>

#include "ndt/grid.hpp"

namespace voxpix::ndt::detail {

/// Where the source turns about, and how far a turn of one radian moves a typical point. Both are
/// medians of a few probes, so they cost next to nothing and a stray point cannot move them.
struct RotationCentre {
  static constexpr int kProbes = 32;

  Float3 point;
  float rotation_scale;
};

/// A usable point from part `part` of the source, if a few tries find one.
VOXPIX_HD bool probe_point(const PointView& source, int part, Float3& point) {
  constexpr int kTries = 16;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const std::uint32_t jitter = (part * kTries + attempt + 1) * 0x9e3779b9U;
    const std::uint64_t fraction =
        (std::uint64_t{1} * part << 32 | jitter) / RotationCentre::kProbes;
    point = load_point(source[fraction * source.size >> 32]);
    if (is_usable(point)) return true;
  }
  return false;
}

/// `source` is on the host, and not empty.
RotationCentre find_rotation_centre(const PointView& source);

}  // namespace voxpix::ndt::detail
