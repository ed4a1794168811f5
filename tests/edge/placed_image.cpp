#include "edge/placed_image.hpp"

#include <cstring>

#include "common/host_device.hpp"

namespace voxpix::harness {
namespace {

constexpr int kPoison = 0xa5;

}  // namespace

PlacedImage::PlacedImage(cv::Size size, int type, const ImageArrangement& arrangement,
                         const ImagePlace& place)
    : size_(size),
      type_(type),
      arrangement_(arrangement),
      pitch_(detail::round_up(arrangement.margin + size.width, arrangement.align) *
             CV_ELEM_SIZE(type)),
      buffer_((size.height - 1) * pitch_ + (arrangement.margin + size.width) * CV_ELEM_SIZE(type),
              place.placement, place.processor, place.stream) {}

void PlacedImage::poison() { buffer_.fill(kPoison); }

void PlacedImage::write(const cv::Mat& pixels) {
  const cv::Mat rows = poisoned_rows();
  pixels.copyTo(pixels_in(rows));
  buffer_.write(rows.data);
}

PlacedImage::Contents PlacedImage::read() const {
  const cv::Mat rows = poisoned_rows();
  buffer_.read(rows.data);
  const cv::Mat pixels = pixels_in(rows);
  const cv::Mat untouched = poisoned_rows();
  pixels.copyTo(pixels_in(untouched));
  return {pixels, std::memcmp(rows.data, untouched.data, buffer_.bytes()) == 0};
}

cv::Mat PlacedImage::poisoned_rows() const {
  cv::Mat rows(size_.height, pitch_ / CV_ELEM_SIZE(type_), type_);
  std::memset(rows.data, kPoison, size_.height * pitch_);
  return rows;
}

cv::Mat PlacedImage::pixels_in(const cv::Mat& rows) const {
  return rows.colRange(arrangement_.margin, arrangement_.margin + size_.width);
}

}  // namespace voxpix::harness
