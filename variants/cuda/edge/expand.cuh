#pragma once

#include "cuda/edge/word_bits.cuh"

namespace voxpix::edge::detail {

constexpr int kSliceWidth = sizeof(uint4);
constexpr int kSlices = kWordWidth / kSliceWidth;

/// Writes the bytes from `first` up to `end` of those that start at the aligned address `to`.
__device__ inline void write_slice(std::uint8_t* to, unsigned bits, int first, int end) {
  if (first == 0 && end == kSliceWidth) {
    *reinterpret_cast<uint4*>(to) = {bytes_of_bits(bits), bytes_of_bits(bits >> 4),
                                     bytes_of_bits(bits >> 8), bytes_of_bits(bits >> 12)};
  } else {
    for (int i = first; i < end; ++i) to[i] = (bits >> i & 1) * kEdge;
  }
}

/// In rows that are not aligned, a thread writes from the last aligned address before its slice,
/// and so needs the slice before it too.
template <bool kAligned, class More>
__device__ void expand_slices(const ImageView<std::uint8_t>& edges, const Hysteresis& hysteresis,
                              More more) {
  constexpr int kInFlight = 4;
  const unsigned words = hysteresis.columns * hysteresis.height * edges.frames;
  const unsigned step = gridDim.x * blockDim.x / kSlices;
  const unsigned slice = threadIdx.x % kSlices, slice_before = (slice + kSlices - 1) % kSlices;
  const auto word_before = [&](unsigned word) {
    return slice > 0 || word < 1U * hysteresis.height ? word : word - hysteresis.height;
  };
  const auto load = [&](unsigned word, unsigned which) -> unsigned {
    return __ldcg(reinterpret_cast<const std::uint16_t*>(&hysteresis.words[word].edges) + which);
  };
  for (unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) / kSlices; first < words;
       first += kInFlight * step) {
    unsigned bits[kInFlight];
    VOXPIX_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const unsigned word = min(first + turn * step, words - 1);
      bits[turn] = load(word, slice) << kSliceWidth;
      if (!kAligned) bits[turn] |= load(word_before(word), slice_before);
    }
    VOXPIX_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const unsigned word = first + turn * step;
      if (word >= words) break;
      bits[turn] |= more(word, slice) << kSliceWidth;
      if (!kAligned) bits[turn] |= more(word_before(word), slice_before);
      const unsigned column = word / hysteresis.height;
      const int x = column % hysteresis.columns * kWordWidth + slice * kSliceWidth;
      std::uint8_t* bytes = edges.row(word % hysteresis.height, column / hysteresis.columns) + x;
      const int shift = kAligned ? 0 : reinterpret_cast<std::uintptr_t>(bytes) % kSliceWidth;
      const int left = edges.width - x + shift;
      const bool is_last = x + kSliceWidth == hysteresis.columns * kWordWidth;
      write_slice(bytes - shift, bits[turn] >> (kSliceWidth - shift), x == 0 ? shift : 0,
                  is_last ? left : min(left, kSliceWidth));
    }
  }
}

/// The whole grid writes each slice's edges, and `more(word, slice)`, as bytes.
/// Writing all of them in whole sectors is quicker than writing only the weak ones, a byte each.
template <class More>
__device__ void expand_edges(const ImageView<std::uint8_t>& edges, const Hysteresis& hysteresis,
                             More more) {
  const auto address = reinterpret_cast<std::uintptr_t>(edges.data);
  if ((address | edges.pitch | edges.frame_stride) % kSliceWidth == 0) {
    expand_slices<true>(edges, hysteresis, more);
  } else {
    expand_slices<false>(edges, hysteresis, more);
  }
}

}  // namespace voxpix::edge::detail
