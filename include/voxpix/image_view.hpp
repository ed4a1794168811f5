#pragma once

#include <cstddef>
#include <type_traits>

#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>

namespace voxpix {

/// A pixel of three channels, in any order.
template <class Channel>
struct Colour {
  Channel channels[3];
};

/// An image that someone else owns, or a batch of frames of one size.
template <class Pixel>
struct ImageView {
  Pixel* data = nullptr;
  int width = 0;
  int height = 0;
  std::size_t pitch = 0;  ///< Bytes between rows; never negative
  Memory memory = Memory::host;
  int frames = 1;
  std::size_t frame_stride = 0;  ///< Bytes between frames; unused with one frame

  constexpr Pixel* row(int y, int frame_index = 0) const {
    using Byte = std::conditional_t<std::is_const_v<Pixel>, const char, char>;
    const std::size_t offset = frame_index * frame_stride + y * pitch;
    return reinterpret_cast<Pixel*>(reinterpret_cast<Byte*>(data) + offset);
  }

  /// Throws InvalidArgument if there is no such frame.
  constexpr ImageView frame(int index) const {
    detail::require(index >= 0 && index < frames, "the frame is not in the batch");
    return {row(0, index), width, height, pitch, memory};
  }

  /// A rectangle of every frame. Algorithms treat its sides as the image's border. Throws
  /// InvalidArgument if it reaches past the image.
  constexpr ImageView region(int x, int y, int region_width, int region_height) const {
    detail::require(x >= 0 && region_width >= 0 && region_width <= width - x && y >= 0 &&
                        region_height >= 0 && region_height <= height - y,
                    "the region reaches past the image");
    return {row(y) + x, region_width, region_height, pitch, memory, frames, frame_stride};
  }

  constexpr std::size_t row_bytes() const { return width * sizeof(Pixel); }
  constexpr std::size_t pixels() const { return std::size_t{1} * width * height * frames; }

  template <class Const, std::enable_if_t<std::is_same_v<Const, const Pixel>, int> = 0>
  constexpr operator ImageView<Const>() const {
    return {data, width, height, pitch, memory, frames, frame_stride};
  }
};

}  // namespace voxpix
