#pragma once

#include <string>
#include <type_traits>

#include <opencv2/core.hpp>

#include <voxpix/error.hpp>
#include <voxpix/image_view.hpp>

namespace voxpix {

/// Views a cv::Mat without copying it. Throws InvalidArgument unless it holds one channel of Pixel.
template <class Pixel>
ImageView<Pixel> view_image(const cv::Mat& image) {
  constexpr int kType = cv::traits::Type<std::remove_const_t<Pixel>>::value;
  if (image.type() != kType || image.dims > 2) {
    throw InvalidArgument("the image is " + cv::typeToString(image.type()) + ", not a 2D " +
                          cv::typeToString(kType));
  }
  return {reinterpret_cast<Pixel*>(image.data), image.cols, image.rows, image.step[0]};
}

}  // namespace voxpix
