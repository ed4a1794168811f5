#pragma once

#include <cstddef>
#include <vector>

#include <voxpix/image_view.hpp>

#include "common/headroom.hpp"

namespace voxpix::lcm::detail {

/// Frames with no gaps between their rows, or between each other.
template <class Pixel>
ImageView<Pixel> packed_view(Pixel* data, int width, int height, int frames,
                             Memory memory = Memory::host) {
  const std::size_t pitch = width * sizeof(Pixel);
  return {data, width, height, pitch, memory, frames, pitch * height};
}

/// Sizes `storage` for such frames, and views it.
template <class Pixel>
ImageView<Pixel> resize_image(std::vector<Pixel>& storage, int width, int height, int frames) {
  voxpix::detail::resize_with_headroom(storage, std::size_t{1} * width * height * frames);
  return packed_view(storage.data(), width, height, frames);
}

}  // namespace voxpix::lcm::detail
