#pragma once

#include <algorithm>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/host_device.hpp"
#include "lcm/engine.hpp"

namespace voxpix::lcm::detail {

/// Replaces `spans` by those of the set bits, in order of frame, row and column, without peaks.
void find_spans(ImageView<const std::uint32_t> bits, std::vector<Span>& spans);

/// `map` has `at(frame, y, x)`.
template <class Map>
VOXPIX_HD float peak_of(const Map& map, const Span& span) {
  float peak = -FLT_MAX;
  for (int x = span.begin; x < span.end; ++x) peak = std::max(peak, map.at(span.frame, span.y, x));
  return peak;
}

/// An empty target for the first of its spans. Until it is finished, x and y hold exact sums.
VOXPIX_HD Target start_target(const Span& span) {
  return {0, 0, span.begin, span.y, 0, 0, 0, span.peak};
}

/// Spans come in find_spans' order.
VOXPIX_HD void extend(Target& target, const Span& span) {
  const int length = span.end - span.begin;
  const int right = std::max(target.left + target.width, span.end);
  target.x += 0.5 * (span.begin + span.end - 1) * length;
  target.y += static_cast<double>(span.y) * length;
  target.left = std::min(target.left, span.begin);
  target.width = right - target.left;
  target.height = span.y + 1 - target.top;
  target.area += length;
  target.peak = std::max(target.peak, span.peak);
}

VOXPIX_HD void finish_target(Target& target) {
  target.x /= target.area;
  target.y /= target.area;
}

/// Turns 8-connected spans into targets. It keeps its working memory between calls.
class Grouper {
 public:
  /// Replaces the targets of each frame's detection. `spans` are in find_spans' order.
  void group(const std::vector<Span>& spans, std::vector<Detection>& detections);

  void reserve(std::size_t spans);

 private:
  void join_touching(const std::vector<Span>& spans);
  std::size_t root_of(std::size_t span);

  std::vector<std::size_t> parents_;  // a forest whose roots are each group's first span
  std::vector<std::size_t> target_of_root_;
};

}  // namespace voxpix::lcm::detail
