#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <voxpix/image_view.hpp>

namespace voxpix::lcm {

/// Up to here every cell sum, and LCM's numerator on 8-bit frames, is exact in a float.
constexpr int kLargestCell = 15;

enum class Method {
  lcm,   ///< Local contrast measure: bright targets
  mpcm,  ///< Multiscale patch-based contrast measure: bright and dark targets, fewer false alarms
  cfar   ///< Contrast over the local clutter: bright targets, and seldom any in an empty frame
};

/// Chosen on SIRST's train and val frames; docs/algorithms.md gives the rules.
constexpr double default_k(Method method) {
  return method == Method::cfar ? 4.5 : method == Method::lcm ? 5 : 12;
}

struct Parameters {
  Method method = Method::cfar;
  /// For `lcm` and `mpcm`: odd, up to kLargestCell, in any order. `cfar` refuses others than these.
  std::vector<int> cell_sizes{3, 5, 7, 9};
  /// The threshold is k itself for `cfar`, and else the map's mean + k sigma; default_k if unset.
  std::optional<double> k{};
};

/// An 8-connected group of pixels whose contrast is above the threshold.
struct Target {
  double x = 0;  ///< The centroid; the top left pixel's centre is (0, 0)
  double y = 0;
  int left = 0;  ///< The bounding box
  int top = 0;
  int width = 0;
  int height = 0;
  int area = 0;    ///< In pixels
  float peak = 0;  ///< The largest contrast
};

/// What was found in one frame.
struct Detection {
  float threshold = 0;
  std::vector<Target> targets;  ///< In the order in which a scan by rows meets them
};

/// The width of the bit array of frames that are `width` pixels wide.
constexpr int words_a_row(int width) { return (width + 31) / 32; }

/// Room for the pixels above the threshold, which the caller owns.
struct Marks {
  /// Pixel x is bit x % 32 of word x / 32. Bits past the frame's width are cleared.
  ImageView<std::uint32_t> bits;
  float* thresholds = nullptr;  ///< One a frame, in the same kind of memory as `bits`
};

}  // namespace voxpix::lcm
