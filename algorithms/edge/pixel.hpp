#pragma once

#include <cstddef>
#include <type_traits>

#include <voxpix/image_view.hpp>

#include "common/host_device.hpp"

// One way to read grey and colour pixels.
namespace voxpix::edge::detail {

template <class Pixel>
struct ChannelOf {
  using Type = Pixel;
};
template <class T>
struct ChannelOf<Colour<T>> {
  using Type = T;
};

template <class Pixel>
using Channel = typename ChannelOf<Pixel>::Type;

template <class Pixel>
constexpr int kChannels = std::is_arithmetic_v<Pixel> ? 1 : 3;

/// The channels of a row, one after another.
template <class Pixel>
VOXPIX_HD auto* channels_of(Pixel* row) {
  using T = Channel<std::remove_const_t<Pixel>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<Pixel>, const T, T>*>(row);
}

/// The same rows, for code that serves every type of pixel. The width still counts pixels.
template <class Pixel>
ImageView<std::byte> bytes_of(const ImageView<Pixel>& view) {
  return {reinterpret_cast<std::byte*>(view.data),
          view.width,
          view.height,
          view.pitch,
          view.memory,
          view.frames,
          view.frame_stride};
}

}  // namespace voxpix::edge::detail
