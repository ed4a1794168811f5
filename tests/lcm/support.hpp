#pragma once

#include <string>
#include <tuple>
#include <vector>

#include <opencv2/core.hpp>

#include <voxpix/adaptors/opencv.hpp>

#include "lcm/engine.hpp"
#include "problems/lcm/variants.hpp"

namespace voxpix::lcm {

inline auto fields_of(const Target& t) {
  return std::tuple(t.x, t.y, t.left, t.top, t.width, t.height, t.area, t.peak);
}

inline bool operator==(const Target& one, const Target& other) {
  return fields_of(one) == fields_of(other);
}

struct Outcome {
  Detection detection;
  cv::Mat1f map;
  cv::Mat1b mask;
};

/// Every stage of one variant on one frame, which may be part of a larger image.
inline Outcome run_variant(const std::string& variant, const cv::Mat& frame,
                           const Parameters& parameters, const Execution& execution = {}) {
  Detector detector =
      make_detector(harness::find_variant(variants(), variant).entry, parameters, execution);
  Outcome outcome{{}, cv::Mat1f(frame.size(), NAN), cv::Mat1b(frame.size(), 7)};
  const auto mask = view_image<std::uint8_t>(outcome.mask);
  outcome.detection = frame.depth() == CV_8U
                          ? detector.detect(view_image<const std::uint8_t>(frame), mask).front()
                          : detector.detect(view_image<const std::uint16_t>(frame), mask).front();
  detector.copy_map(view_image<float>(outcome.map));
  return outcome;
}

/// A NaN equals nothing.
inline bool same_pixels(const cv::Mat& one, const cv::Mat& other) {
  return cv::countNonZero(one == other) == static_cast<int>(one.total());
}

inline cv::Mat random_frame(int width, int height, int depth, int levels, int seed) {
  cv::Mat frame(height, width, depth);
  cv::RNG(seed).fill(frame, cv::RNG::UNIFORM, 0, levels);
  return frame;
}

}  // namespace voxpix::lcm
