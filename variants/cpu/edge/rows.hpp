#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/host_device.hpp"
#include "edge/engine.hpp"
#include "edge/thresholds.hpp"

namespace voxpix::edge::detail {

/// One bit each for 64 pixels of a row, the leftmost lowest.
using Word = std::uint64_t;
constexpr int kWordBits = 64;

/// Consecutive rows of one frame: a thread's piece of work.
struct Band {
  int frame;
  int top;
  int bottom;
};

/// Where a band's first row goes as bits, and the words from one row to the next.
struct BitRows {
  Word* weak;
  Word* edges;
  std::size_t stride;
};

/// A row in whole words, with one to spare on each side.
constexpr int padded_width(int width) {
  return voxpix::detail::round_up(width, kWordBits) + 2 * kWordBits;
}

/// A thread's last three rows of pixels, magnitudes and directions, on whole cache lines.
struct alignas(64) CacheLine {
  std::byte bytes[64];
};
using RowScratch = std::vector<CacheLine>;

template <class Pixel>
constexpr std::size_t row_scratch_size(int width) {
  constexpr std::size_t kBytesOfPixel = sizeof(Pixel) + (4 + 2) * sizeof(Channel<Pixel>);
  return 3 * kBytesOfPixel * padded_width(width) / sizeof(CacheLine);
}

/// Finds a band's survivors. With one threshold they go to the job's edges, and with two to `bits`.
void suppress_band(const AnyJob& job, const Thresholds& thresholds, Band band, BitRows bits,
                   RowScratch& scratch);

/// Writes a band's bits of `edges` as bytes.
void expand_band(BitRows bits, Band band, ImageView<std::uint8_t> edges);

}  // namespace voxpix::edge::detail
