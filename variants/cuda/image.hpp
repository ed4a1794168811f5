#pragma once

#include <type_traits>

#include <voxpix/image_view.hpp>

#include "common/host_device.hpp"
#include "cuda/queue.hpp"

namespace voxpix::device {

/// Copies every frame between two views of one size, in any kinds of memory.
template <class Pixel, class Source>
void copy_image(ImageView<Pixel> to, ImageView<Source> from, Stream stream) {
  static_assert(std::is_same_v<Pixel, std::remove_const_t<Source>>);
  const bool stacked =
      to.frame_stride == to.height * to.pitch && from.frame_stride == from.height * from.pitch;
  const int frames_a_copy = stacked ? to.frames : 1;
  for (int frame = 0; frame < to.frames; frame += frames_a_copy) {
    copy_rows(to.row(0, frame), to.pitch, from.row(0, frame), from.pitch, to.row_bytes(),
              std::size_t{1} * to.height * frames_a_copy, stream);
  }
}

/// Device memory for an image, with rows aligned for 16-byte loads. It grows and never shrinks.
class ImageBuffer {
 public:
  explicit ImageBuffer(Queue& queue) : bytes_(queue) {}

  template <class Pixel>
  ImageView<Pixel> reserve(int width, int height, int frames = 1) {
    const std::size_t pitch = detail::round_up(width * sizeof(Pixel), std::size_t{16});
    auto* data = reinterpret_cast<Pixel*>(bytes_.reserve(pitch * height * frames));
    return {data, width, height, pitch, Memory::device, frames, pitch * height};
  }

  /// The view itself if it is on the device or absent, and else room there to compute it in.
  template <class Pixel>
  ImageView<Pixel> output(ImageView<Pixel> view) {
    if (view.memory == Memory::device || view.data == nullptr) return view;
    return reserve<Pixel>(view.width, view.height, view.frames);
  }

 private:
  Scratch<std::byte> bytes_;
};

}  // namespace voxpix::device
