#pragma once

#include <cstring>

#include "cuda/edge/word_bits.cuh"

namespace voxpix::edge::detail {

constexpr int kSliceWidth = sizeof(uint4);
constexpr int kSlices = kWordWidth / kSliceWidth;

/// A byte of 255 for each of the low four bits.
__device__ inline unsigned bytes_of_bits(unsigned bits) {
  return ((bits & 15) * 0x00204081 & 0x01010101) * kEdge;
}

__device__ inline uint4 slice_of_bits(unsigned bits) {
  return {bytes_of_bits(bits), bytes_of_bits(bits >> 4), bytes_of_bits(bits >> 8),
          bytes_of_bits(bits >> 12)};
}

/// Writes the bytes from `first` up to `end`, which is below 32, of those that start at the aligned
/// address `to`. The pieces grow until they are aligned, and then shrink to fit.
__device__ __attribute__((noinline)) inline void write_row_end(std::uint8_t* to, unsigned bits,
                                                               int first, int end) {
  const auto write_if = [&](bool wanted, auto piece) {
    if (!wanted || first + static_cast<int>(sizeof piece) > end) return;
    const uint4 bytes = slice_of_bits(bits >> first);
    memcpy(&piece, &bytes, sizeof piece);
    *reinterpret_cast<decltype(piece)*>(to + first) = piece;
    first += sizeof piece;
  };
  write_if((first & 1) != 0, std::uint8_t{});
  write_if((first & 2) != 0, std::uint16_t{});
  write_if((first & 4) != 0, 0U);
  write_if((first & 8) != 0, uint2{});
  write_if(true, uint4{});
  write_if(true, uint2{});
  write_if(true, 0U);
  write_if(true, std::uint16_t{});
  write_if(true, std::uint8_t{});
}

/// The whole grid writes each slice's edges, and `more(word, slice)`, as bytes. Writing all of them
/// in whole sectors is quicker than writing only the weak ones, a byte each.
///
/// In rows that are not aligned, a thread writes from the last aligned address before its slice,
/// and so needs the slice before it too.
template <bool kAligned, class More>
__device__ void expand_edges(const ImageView<std::uint8_t>& edges, const Hysteresis& hysteresis,
                             More more) {
  constexpr int kInFlight = 4;
  const unsigned words = hysteresis.columns * hysteresis.height * edges.frames;
  const unsigned step = gridDim.x * blockDim.x / kSlices;
  const int slice = threadIdx.x % kSlices;
  const auto window_of = [&](unsigned word, auto bits_of) -> unsigned {
    if (kAligned) return bits_of(word, slice);
    const unsigned before =
        slice > 0 || word < 1U * hysteresis.height ? word : word - hysteresis.height;
    return bits_of(word, slice) << kSliceWidth | bits_of(before, (slice + kSlices - 1) % kSlices);
  };
  const auto load = [&](unsigned word, int which) -> unsigned {
    return __ldcg(reinterpret_cast<const std::uint16_t*>(&hysteresis.words[word].edges) + which);
  };
  for (unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) / kSlices; first < words;
       first += kInFlight * step) {
    unsigned windows[kInFlight];
    VOXPIX_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn)
      windows[turn] = window_of(min(first + turn * step, words - 1), load);
    VOXPIX_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const unsigned word = first + turn * step;
      if (word >= words) break;
      const unsigned column = word / hysteresis.height;
      const int x = column % hysteresis.columns * kWordWidth + slice * kSliceWidth;
      std::uint8_t* bytes = edges.row(word % hysteresis.height, column / hysteresis.columns) + x;
      const int shift = kAligned ? 0 : reinterpret_cast<std::uintptr_t>(bytes) % kSliceWidth;
      const unsigned bits =
          (windows[turn] | window_of(word, more)) >> (kAligned ? 0 : kSliceWidth - shift);
      const int left = edges.width - x + shift;
      const int end =
          x + kSliceWidth == hysteresis.columns * kWordWidth ? left : min(left, kSliceWidth);
      if (x >= shift && end == kSliceWidth) {
        *reinterpret_cast<uint4*>(bytes - shift) = slice_of_bits(bits);
      } else {
        write_row_end(bytes - shift, bits, max(shift - x, 0), end);
      }
    }
  }
}

}  // namespace voxpix::edge::detail
