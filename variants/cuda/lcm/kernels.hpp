#pragma once

#include <cuda_runtime.h>

#include "cuda/lcm/banded_map.hpp"
#include "lcm/engine.hpp"

namespace voxpix::lcm::detail {

enum class Tuning {
  throughput,  // for the default cell sizes on a batch, or on enough pixels to fill the GPU
  latency,     // for those on one small frame
  general,     // for any cell sizes
};

// The least that any tuning gives a thread and a block, which bounds the scratch.
constexpr int kMinRun = 8;
constexpr int kMinTilePixels = 2 * kMinRun * kBandRows;

/// The two kernels of one method and tuning, with what the host must know to launch them.
template <class Pixel>
struct Kernels {
  static Kernels of(Method method, Tuning tuning);

  int tile_width() const { return block / 32 * run; }
  std::size_t shared_bytes() const { return tile_bytes(tile_width()); }

  dim3 grid(const ImageView<const Pixel>& frames) const {
    using voxpix::detail::divide_up;
    return dim3(divide_up(frames.width, tile_width()), divide_up(frames.height, tile_height),
                frames.frames);
  }

  void (*map)(ImageView<const Pixel>, CellSizes, BandedMap);
  void (*threshold)(BandedMap, double, Marks);
  std::size_t (*tile_bytes)(int width);
  int tile_height;
  int run;
  int max_block;
  int block;
};

}  // namespace voxpix::lcm::detail
