#pragma once

#include <cstdlib>

#include "common/host_device.hpp"

// cv::GaussianBlur with its default sigma. The weights are whole, and only the last sum is rounded.
namespace voxpix::edge::detail {

template <int kSize>
struct Blur {
  static constexpr int kRadius = kSize / 2;
  static constexpr int kBits = 2 * (kSize - 1);  // of the weights' total, over both directions

  /// `at(tap)` gives the values from 0 to kSize - 1 along one direction.
  template <class Line>
  VOXPIX_HD static unsigned sum(const Line& at) {
    if constexpr (kSize == 3) {
      return at(0) + at(2) + 2 * at(1);
    } else if constexpr (kSize == 5) {
      return at(0) + at(4) + 4 * (at(1) + at(3)) + 6 * at(2);
    } else {
      return 2 * (at(0) + at(6)) + 7 * (at(1) + at(5)) + 14 * (at(2) + at(4)) + 18 * at(3);
    }
  }

  /// Turns a sum over both directions into a pixel.
  template <class Sum>
  VOXPIX_HD static Sum rounded(Sum total) {
    return static_cast<Sum>(total + (1 << (kBits - 1))) >> kBits;
  }
};

/// The border is mirrored without its last pixel. Two turns at each end serve a radius of 3 in the
/// smallest image, and whatever lies further out only has to stay inside.
VOXPIX_HD int mirrored(int at, int size) {
  const int last = size - 1;
  at = last - std::abs(last - std::abs(at));
  at = last - std::abs(last - std::abs(at));
  return at > 0 ? at : 0;
}

}  // namespace voxpix::edge::detail
