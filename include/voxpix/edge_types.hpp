#pragma once

#include <cstdint>
#include <optional>

#include <voxpix/image_view.hpp>

namespace voxpix::edge {

/// The gradient's magnitude: |gx| + |gy|, or the root of gx² + gy².
enum class Norm { l1, l2 };

/// Thresholds on the magnitude, read as cv::Canny reads them: in either order, and never NaN.
struct Parameters {
  double low = 50;
  std::optional<double> high{};  ///< Turns hysteresis on; without it `low` alone decides
  Norm norm = Norm::l1;
  int blur = 0;  ///< 3, 5 or 7 first smooths the image as cv::GaussianBlur does at that size
};

/// Optional outputs of the image's size. A view without data is not computed. They are of the
/// blurred image, and in colour of the channel with the largest magnitude.
struct GradientMaps {
  ImageView<float> magnitude{};
  /// Degrees from +x towards +y (down): 0, 45, 90 or 135. It is 0 where the image is flat.
  ImageView<std::uint8_t> direction{};
  /// Right less left, and below less above: cv::Sobel's with cv::BORDER_REPLICATE.
  ImageView<float> dx{};
  ImageView<float> dy{};
};

}  // namespace voxpix::edge
