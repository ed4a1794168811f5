#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include <opencv2/core.hpp>

#include <voxpix/edge.hpp>
#include <voxpix/error.hpp>
#include <voxpix/image_view.hpp>

namespace voxpix {
namespace detail {

template <class Pixel>
inline constexpr int kOpenCvType = cv::traits::Type<Pixel>::value;
template <class Channel>
inline constexpr int kOpenCvType<Colour<Channel>> = CV_MAKETYPE(kOpenCvType<Channel>, 3);

}  // namespace detail

/// Views a cv::Mat without copying it. Throws InvalidArgument unless its pixels are of that type.
template <class Pixel>
ImageView<Pixel> view_image(const cv::Mat& image) {
  constexpr int kType = detail::kOpenCvType<std::remove_const_t<Pixel>>;
  if (image.type() != kType || image.dims > 2) {
    throw InvalidArgument("the image is " + cv::typeToString(image.type()) + ", not a 2D " +
                          cv::typeToString(kType));
  }
  return {reinterpret_cast<Pixel*>(image.data), image.cols, image.rows, image.step[0]};
}

/// In place of cv::Canny, for one or three channels of 8 or 16 bits and an aperture of 3. It
/// allocates `dst`, which may be `src`. Each thread keeps a Detector for its next call.
inline void Canny(cv::InputArray src, cv::OutputArray dst, double low, double high,
                  int aperture = 3, bool l2 = false) {
  if (aperture != 3)
    throw InvalidArgument("the aperture must be 3, not " + std::to_string(aperture));
  cv::Mat image = src.getMat();
  if (image.empty()) throw InvalidArgument("the image is empty");
  const auto detect = [&](auto pixel) {
    using Pixel = const decltype(pixel);
    thread_local std::optional<edge::Detector> detectors[2];
    std::optional<edge::Detector>& detector = detectors[l2 ? 1 : 0];
    if (!detector)
      detector.emplace(edge::Parameters{low, high, l2 ? edge::Norm::l2 : edge::Norm::l1});
    detector->set_thresholds(low, high);
    view_image<Pixel>(image);  // so that a refusal leaves `dst` as it is
    dst.create(image.size(), CV_8U);
    const cv::Mat edges = dst.getMat();
    if (edges.datastart < image.dataend && image.datastart < edges.dataend) image = image.clone();
    detector->detect(view_image<Pixel>(image), view_image<std::uint8_t>(edges));
  };
  switch (image.type()) {
    case CV_8UC1:
      return detect(std::uint8_t{});
    case CV_16UC1:
      return detect(std::uint16_t{});
    case CV_8UC3:
      return detect(Colour<std::uint8_t>{});
    case CV_16UC3:
      return detect(Colour<std::uint16_t>{});
    default:
      throw InvalidArgument("the image is " + cv::typeToString(image.type()) +
                            ", not one or three channels of 8 or 16 unsigned bits");
  }
}

}  // namespace voxpix
