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
};

/// Optional outputs of the image's size. A view without data is not computed.
struct GradientMaps {
  ImageView<float> magnitude{};
  /// Degrees from +x towards +y (down): 0, 45, 90 or 135. It is 0 where the image is flat.
  ImageView<std::uint8_t> direction{};
};

}  // namespace voxpix::edge
