#pragma once

#include <cfloat>

#include "cuda/lcm/block_sum.cuh"
#include "cuda/lcm/contrast.cuh"
#include "cuda/lcm/tile.cuh"

namespace voxpix::lcm::detail {

/// Writes a run and its peak, and adds it to `moments`. Padding gets 0, which adds nothing.
template <int kRun>
__device__ __forceinline__ void store_run(float (&values)[kRun], const BandedMap& map, int frame,
                                          int x, int y, Moments& moments) {
  if (y >= map.height) return;
  if (x + kRun > map.width) {
    VOXPIX_UNROLL
    for (int i = 0; i < kRun; ++i) values[i] = x + i < map.width ? values[i] : 0;
  }
  auto* quads = reinterpret_cast<float4*>(map.value(frame, y, x));
  float peak = values[0];
  VOXPIX_UNROLL
  for (int i = 0; i < kRun; ++i) {
    if (i % 4 == 0) {
      quads[i / 4 * kBandRows] = {values[i], values[i + 1], values[i + 2], values[i + 3]};
    }
    peak = fmaxf(peak, values[i]);
    moments.add(values[i]);
  }
  *map.peak<kRun>(frame, y, x) = peak;
}

/// The contrast map over all cell sizes, and its moments, for one tile a block. Warps lie side by
/// side, each kRun pixels wide. The grid's z is the frame.
template <class Pixel, Method kMethod, class Constants>
__global__ void __launch_bounds__(Constants::kMaxBlock, Constants::kBlocksAnSm)
    map_kernel(ImageView<const Pixel> frames, CellSizes sizes, BandedMap map) {
  constexpr int kRun = Constants::kRun;
  constexpr int kLanes = Lanes<Pixel>::kCount;
  device::take_turn_in_chain();

  const int frame = blockIdx.z;
  const int tile_width = warps_in_block() * kRun;
  const int left = blockIdx.x * tile_width;
  const int top = blockIdx.y * kLanes * kBandRows;
  Tile<Pixel, Constants::kLargestCell> tile(static_cast<Word*>(device::dynamic_shared_memory()),
                                            tile_width);
  tile.fill(frames.frame(frame), left, top);

  const int x = warp_in_block() * kRun;
  const int y = lane_index();
  Moments moments{};
  if (left + x < map.width) {
    RunValues<Pixel, kRun> values;
    VOXPIX_UNROLL
    for (int i = 0; i < kLanes * kRun; ++i) values[i / kRun][i % kRun] = -FLT_MAX;
    CentreMaxima<Pixel, kRun, Constants::kLargestCell> maxima;
    add_sizes<Pixel, kMethod, Constants>(tile, x, y, sizes, maxima, values);
    VOXPIX_UNROLL
    for (int i = 0; i < kLanes * kRun; ++i)
      values[i / kRun][i % kRun] *= 1 / kContrastUnit<kMethod>;
    VOXPIX_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      store_run(values[lane], map, frame, left + x, top + lane * kBandRows + y, moments);
    }
  }
  moments = block_sum(moments);
  if (threadIdx.x == 0) {
    map.tiles[std::size_t{1} * frame * map.tiles_a_frame + blockIdx.y * gridDim.x + blockIdx.x] =
        moments;
  }
}

}  // namespace voxpix::lcm::detail
