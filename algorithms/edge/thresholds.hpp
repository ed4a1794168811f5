#pragma once

#include <algorithm>
#include <cstdint>

#include <voxpix/edge_types.hpp>

#include "edge/pixel.hpp"

namespace voxpix::edge::detail {

/// Thresholds in the units of Gradient::magnitude, with low <= high.
struct Thresholds {
  std::int64_t low;
  std::int64_t high;
  Norm norm;

  bool need_hysteresis() const { return low < high; }
};

/// Clamping changes no result. No gradient exceeds six times the brightest pixel, which is below
/// cv::Canny's cap on 8-bit thresholds; and a magnitude of 0 is never a maximum.
template <class Pixel>
Thresholds thresholds_for(const Parameters& parameters) {
  constexpr double kAboveAnyGradient = 6 << (8 * sizeof(Channel<Pixel>));
  const auto convert = [&](double threshold) {
    const double clamped = std::clamp(threshold, 0.0, kAboveAnyGradient);
    return static_cast<std::int64_t>(parameters.norm == Norm::l2 ? clamped * clamped : clamped);
  };
  const std::int64_t first = convert(parameters.low);
  const std::int64_t second = convert(parameters.high.value_or(parameters.low));
  return {std::min(first, second), std::max(first, second), parameters.norm};
}

}  // namespace voxpix::edge::detail
