#pragma once

#include "cuda/edge/word_bits.cuh"

namespace voxpix::edge::detail {

constexpr int kSliceWidth = sizeof(uint4);
constexpr int kSlices = kWordWidth / kSliceWidth;

/// A byte of 255 for each of the low four bits.
__device__ inline unsigned bytes_of_bits(unsigned bits) {
  return ((bits & 15) * 0x00204081 & 0x01010101) * kEdge;
}

/// The whole grid writes each slice's edges, and `more(word, slice)`, as bytes.
/// Writing all of them in whole sectors is quicker than writing only the weak ones, a byte each.
template <class More>
__device__ void expand_edges(const ImageView<std::uint8_t>& edges, const Hysteresis& hysteresis,
                             More more) {
  constexpr int kInFlight = 4;
  const unsigned words = hysteresis.columns * hysteresis.height * edges.frames;
  const unsigned step = gridDim.x * blockDim.x / kSlices;
  const unsigned slice = threadIdx.x % kSlices;
  for (unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) / kSlices; first < words;
       first += kInFlight * step) {
    unsigned bits[kInFlight];
    VOXPIX_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const EdgeWord& word = hysteresis.words[min(first + turn * step, words - 1)];
      bits[turn] = __ldcg(reinterpret_cast<const std::uint16_t*>(&word.edges) + slice);
    }
    VOXPIX_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const unsigned word = first + turn * step;
      if (word >= words) break;
      bits[turn] |= more(word, slice);
      const unsigned column = word / hysteresis.height;
      const int x = column % hysteresis.columns * kWordWidth + slice * kSliceWidth;
      std::uint8_t* bytes = edges.row(word % hysteresis.height, column / hysteresis.columns) + x;
      const int count = min(edges.width - x, kSliceWidth);
      if (count == kSliceWidth && reinterpret_cast<std::uintptr_t>(bytes) % kSliceWidth == 0) {
        *reinterpret_cast<uint4*>(bytes) = {
            bytes_of_bits(bits[turn]), bytes_of_bits(bits[turn] >> 4),
            bytes_of_bits(bits[turn] >> 8), bytes_of_bits(bits[turn] >> 12)};
      } else {
        for (int i = 0; i < count; ++i) bytes[i] = (bits[turn] >> i & 1) * kEdge;
      }
    }
  }
}

}  // namespace voxpix::edge::detail
