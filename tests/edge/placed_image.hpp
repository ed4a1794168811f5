#pragma once

#include <opencv2/core/mat.hpp>

#include <voxpix/image_view.hpp>

#include "support/placed_buffer.hpp"

namespace voxpix::harness {

/// How a batch lies in memory, in pixels. As a cv::Mat its frames are one below another.
struct ImageArrangement {
  int frames = 1;
  int align = 1;   // the pitch is a multiple of this
  int margin = 0;  // left of every row, which makes the image a region of a larger one
};

/// Where a test's buffers are.
struct ImagePlace {
  Placement placement;
  Processor processor;
  Stream stream;
};

/// Frames in a buffer that ends with their last pixel, so that a sanitizer sees any step past it.
class PlacedImage {
 public:
  /// `size` is that of all frames together.
  PlacedImage(cv::Size size, int type, const ImageArrangement& arrangement,
              const ImagePlace& place);

  template <class Pixel>
  ImageView<Pixel> view() const {
    const int height = size_.height / arrangement_.frames;
    return {buffer_.as<Pixel>() + arrangement_.margin,
            size_.width,
            height,
            pitch_,
            buffer_.memory(),
            arrangement_.frames,
            height * pitch_};
  }

  /// Fills the pixels and the gaps between rows with a byte that no output holds.
  void poison();
  void write(const cv::Mat& pixels);

  struct Contents {
    cv::Mat pixels;
    bool gaps_untouched;  // since `poison` or `write`
  };
  Contents read() const;

 private:
  cv::Mat poisoned_rows() const;
  cv::Mat pixels_in(const cv::Mat& rows) const;

  cv::Size size_;
  int type_;
  ImageArrangement arrangement_;
  std::size_t pitch_;
  PlacedBuffer buffer_;
};

}  // namespace voxpix::harness
