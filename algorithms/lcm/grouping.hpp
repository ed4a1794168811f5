#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lcm/engine.hpp"

namespace voxpix::lcm::detail {

/// Replaces `spans` by those of the set bits, in order of frame, row and column, without peaks.
void find_spans(ImageView<const std::uint32_t> bits, std::vector<Span>& spans);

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
