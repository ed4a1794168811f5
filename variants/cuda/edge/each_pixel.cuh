#pragma once

#include <voxpix/image_view.hpp>

#include "common/host_device.hpp"
#include "cuda/launch.hpp"

// For plain kernels, with a thread to each pixel of a batch.
namespace voxpix::edge::detail {

struct ThreadPixel {
  template <class Pixel>
  __device__ explicit ThreadPixel(const ImageView<Pixel>& view)
      : index(blockIdx.x * blockDim.x + threadIdx.x),
        x(index % view.width),
        y(index / view.width % view.height),
        frame(index / view.width / view.height),
        exists(frame < view.frames) {}

  unsigned index;
  int x;
  int y;
  int frame;
  bool exists;
};

template <class Pixel>
device::Launch thread_per_pixel(const ImageView<Pixel>& view, int block, Stream stream) {
  return device::Launch(voxpix::detail::divide_up<std::size_t>(view.pixels(), block), block,
                        stream);
}

}  // namespace voxpix::edge::detail
