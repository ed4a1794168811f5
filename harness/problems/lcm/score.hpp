#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include "lcm/engine.hpp"

namespace voxpix::lcm {

/// One frame's marked pixels, and the targets that they form.
struct Findings {
  explicit Findings(std::vector<detail::Span> marked = {});

  /// The pixels of one frame's map that lie above `threshold`.
  static Findings above(ImageView<const float> map, float threshold);

  /// Those of them that also lie above a higher threshold, found without reading the whole map.
  Findings raised(ImageView<const float> map, float threshold) const;

  std::vector<detail::Span> spans;
  std::vector<Target> targets;
};

/// From a mask that is not 0 on the targets.
Findings truth_of(const cv::Mat1b& mask);

/// Counts, which add up over frames.
struct Score {
  double true_targets = 0;
  double found = 0;
  double false_targets = 0;
  double false_pixels = 0;
  double pixels = 0;
  double in_both = 0;  // pixels, marked and true
  double in_either = 0;
  double frames = 0;
  double empty_frames = 0;  // that have no true target
  double false_targets_in_empty_frames = 0;

  Score& operator+=(const Score& other);

  // A ratio with nothing to count is NaN.
  double pd() const { return found / true_targets; }
  double fa_per_million() const { return 1e6 * false_pixels / pixels; }
  double iou() const { return in_both / in_either; }
  double f1() const { return 2 * found / (true_targets + found + false_targets); }
};

/// Each true target takes the nearest unused detection whose centroid is less than 3 pixels away.
Score score_frame(const Findings& detected, const Findings& truth, double pixels);

}  // namespace voxpix::lcm
