#pragma once

#include <cstdint>
#include <mutex>
#include <string>

namespace voxpix::datasets {

/// Stands guard while OpenCV decodes or encodes an image. OpenCV tells an image's size only by
/// allocating it, and its codecs complain only on standard error, even of a JPEG that is cut short
/// and which they finish in grey. So for its lifetime this caps the calling thread's matrices, and
/// holds back the process's standard error. One exists at a time.
class DecoderWatch {
 public:
  /// Thrown in place of allocating a matrix of more than `max_pixels`.
  struct TooLarge {
    int width;
    int height;
  };

  explicit DecoderWatch(std::uint64_t max_pixels = UINT64_MAX);
  DecoderWatch(const DecoderWatch&) = delete;
  DecoderWatch& operator=(const DecoderWatch&) = delete;
  ~DecoderWatch();

  /// The start of what was held back.
  std::string complaints() const;

 private:
  std::lock_guard<std::mutex> only_one_;
  int standard_error_;
  int log_;
};

}  // namespace voxpix::datasets
