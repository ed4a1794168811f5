#pragma once

#include "cuda/lcm/banded_map.hpp"
#include "cuda/lcm/block_sum.cuh"
#include "cuda/ptx.cuh"

namespace voxpix::lcm::detail {

/// Each block adds up its frame's tiles for itself, in one order, so that no block waits for
/// another and all get the same bits.
__device__ __forceinline__ float frame_threshold(const BandedMap& map, int frame, double k) {
  __shared__ float threshold;
  const Moments* tiles = map.tiles + std::size_t{1} * frame * map.tiles_a_frame;
  Moments moments{};
  for (int tile = threadIdx.x; tile < map.tiles_a_frame; tile += blockDim.x) {
    moments = moments + tiles[tile];
  }
  moments = block_sum(moments);
  if (threadIdx.x == 0) threshold = threshold_of(moments, 1.0 * map.width * map.height, k);
  __syncthreads();
  return threshold;
}

/// A warp takes a patch of this many rows and words: the map is contiguous down a band, and the bit
/// array along a row.
constexpr int kPatchRows = 8;
constexpr int kPatchWords = 4;

/// This thread's word of a patch, and the peaks of its runs.
template <int kRun>
struct WordOfPatch {
  __device__ __forceinline__ WordOfPatch(const BandedMap& map, int frame, unsigned patch,
                                         unsigned across)
      : x(32 * (patch % across * kPatchWords + threadIdx.x % kPatchWords)),
        y(patch / across * kPatchRows + threadIdx.x % 32 / kPatchWords) {
    VOXPIX_UNROLL
    for (int run = 0; run < 32 / kRun; ++run) {
      const bool inside = y < map.height && x + run * kRun < map.width;
      peaks[run] = inside ? map.peak<kRun>(frame, y, x)[run * kBandRows] : -INFINITY;
    }
  }

  int x;
  int y;
  float peaks[32 / kRun];
};

/// Only runs whose peak is above the threshold are read.
template <int kRun>
__device__ __forceinline__ std::uint32_t mark_word(const BandedMap& map, int frame,
                                                   const WordOfPatch<kRun>& mine, float threshold) {
  const auto* quads = reinterpret_cast<const float4*>(map.value(frame, mine.y, mine.x));
  std::uint32_t word = 0;
  VOXPIX_UNROLL
  for (int run = 0; run < 32 / kRun; ++run) {
    if (!(mine.peaks[run] > threshold)) continue;
    VOXPIX_UNROLL
    for (int bit = run * kRun; bit < (run + 1) * kRun; bit += 4) {
      const float4 quad = quads[bit / 4 * kBandRows];
      word |= ((quad.x > threshold ? 1U : 0) | (quad.y > threshold ? 2U : 0) |
               (quad.z > threshold ? 4U : 0) | (quad.w > threshold ? 8U : 0))
              << bit;
    }
  }
  return word & bits_within(mine.x, map.width);
}

/// Each frame's threshold and bit array. The grid's y is the frame.
template <int kRun>
__global__ void __launch_bounds__(1024, device::kFullBlocksOnMultiprocessor)
    threshold_kernel(BandedMap map, double k, Marks marks) {
  const int frame = blockIdx.y;
  const unsigned across = voxpix::detail::divide_up(marks.bits.width, kPatchWords);
  const unsigned warps = warps_in_block();
  unsigned patch = blockIdx.x * warps + warp_in_block();
  device::take_turn_in_chain();
  // Each word's peaks are asked for a step early, the first while the threshold is being found.
  WordOfPatch<kRun> next(map, frame, patch, across);
  const float threshold = frame_threshold(map, frame, k);
  if (blockIdx.x == 0 && threadIdx.x == 0) marks.thresholds[frame] = threshold;

  while (next.y < map.height) {
    const WordOfPatch<kRun> mine = next;
    patch += gridDim.x * warps;
    next = WordOfPatch<kRun>(map, frame, patch, across);
    if (mine.x < map.width) {
      marks.bits.row(mine.y, frame)[mine.x / 32] = mark_word(map, frame, mine, threshold);
    }
  }
}

}  // namespace voxpix::lcm::detail
