#pragma once

#include <cstddef>

#include "cuda/edge/kernels.hpp"
#include "cuda/edge/strip_rows.cuh"

// A warp rolls down a strip with its last three rows in registers, so it needs neither shared
// memory nor barriers. Its two outer lanes only supply the halo.
namespace voxpix::edge::detail {

constexpr int kStripWidth = (kWarpSize - 2) * kLanePixels;
constexpr float kOutOfReach = 2;  // a threshold that leaves no excess, for pixels outside the image

/// Columns of strips, in all frames, that are cut alike.
struct Columns {
  unsigned first;
  unsigned across;
  unsigned down;
  int rows;

  constexpr unsigned strips() const { return across * down; }  // in one frame
};

struct Strips {
  ImageView<const std::uint8_t> image;
  ImageView<std::uint8_t> edges;
  Hysteresis hysteresis;
  float low;
  float high_excess;
  Columns whole;
  Columns ragged;  // those that reach into a last, partial word
  bool aligned;
};

template <Norm kNorm, Access kAccess>
__device__ Excesses find_excesses(const Gradients& gradients, float low, int pixels_inside) {
  Excesses row;
  VOXPIX_UNROLL
  for (int i = 0; i < kLanePixels; ++i) {
    const float threshold = kAccess == Access::words || i < pixels_inside ? low : kOutOfReach;
    row[i] = __float_as_int(excess<kNorm>(gradients, i, threshold));
  }
  row[-1] = from_previous_lane(row[kLanePixels - 1]);
  row[kLanePixels] = from_next_lane(row[0]);
  return row;
}

__device__ inline uint2 keep_strong(uint2 survivors, const Excesses& level, float high_excess) {
  int signs[kLanePixels];
  VOXPIX_UNROLL
  for (int i = 0; i < kLanePixels; ++i) {
    signs[i] = __float_as_int(high_excess - __int_as_float(level[i]));
  }
  const uint2 strong = sign_bytes(signs);
  return {survivors.x & strong.x, survivors.y & strong.y};
}

/// A lane's part of the strip that starts at row `top`: the eight columns from `x`.
template <Norm kNorm, bool kHysteresis, Access kAccess>
__device__ void roll_down(const Strips& strips, int x, int top, int rows, int frame) {
  const int height = strips.image.height;
  const int inside = x < 0 ? 0 : min(max(strips.image.width - x, 0), kLanePixels);
  const float low = inside > 0 ? strips.low : kOutOfReach;
  const auto excesses = [&](const Gradients& gradients, bool row_is_inside) {
    return find_excesses<kNorm, kAccess>(gradients, row_is_inside ? low : kOutOfReach, inside);
  };

  const RowReader<kAccess> reader(strips.image, x, frame);
  const LoadedRow first[] = {reader.load(max(top - 2, 0)), reader.load(max(top - 1, 0)),
                             reader.load(top), reader.load(top + 1)};
  LoadedRow ahead[] = {reader.load(top + 2), reader.load(top + 3), reader.load(top + 4)};

  const bool is_halo = lane_index() == 0 || lane_index() == kWarpSize - 1;
  const int to_write = is_halo ? 0 : inside;
  std::uint8_t* output = strips.edges.row(top, frame) + x;
  const Hysteresis& hysteresis = strips.hysteresis;
  const bool has_word = kHysteresis && !is_halo && x < hysteresis.columns * kWordWidth;
  EdgeWord* first_word = hysteresis.words + hysteresis.index(x / kWordWidth, top, frame);
  auto* word_byte = reinterpret_cast<std::uint8_t*>(first_word) + x % kWordWidth / kLanePixels;

  RollingSobel sobel;
  sobel.push(reader.pair_up(first[0]));
  sobel.push(reader.pair_up(first[1]));
  Excesses above = excesses(sobel.push(reader.pair_up(first[2])), top > 0);
  Gradients gradients = sobel.push(reader.pair_up(first[3]));
  Excesses level = excesses(gradients, true);

  const int bottom = min(top + rows, height);
  int y = top;
  const auto finish_row = [&](PairedBytes pixels) {
    const Gradients next = sobel.push(pixels);
    const Excesses below = excesses(next, y + 1 < height);

    const uint2 survivors = suppress(gradients, above, level, below);
    if constexpr (kHysteresis) {
      const int survivor_bits = byte_bits(survivors);
      const int edge_bits = byte_bits(keep_strong(survivors, level, strips.high_excess));
      if (has_word) {
        word_byte[offsetof(EdgeWord, survivors)] = survivor_bits;
        word_byte[offsetof(EdgeWord, edges)] = edge_bits;
      }
    } else if constexpr (kAccess == Access::shifted) {
      write_shifted(output, survivors, x, is_halo ? -kLanePixels : strips.image.width - x);
    } else {
      write_word<kAccess>(output, survivors, to_write);
    }

    output += strips.edges.pitch;
    word_byte += sizeof(EdgeWord);
    gradients = next;
    above = level;
    level = below;
    return ++y < bottom;
  };
  // After three rows every value is back in the register that it started in.
  while (true) {
    PairedBytes pixels[3];
    VOXPIX_UNROLL
    for (int i = 0; i < 3; ++i) {
      pixels[i] = reader.pair_up(ahead[i]);
      ahead[i] = reader.load(y + 5 + i);
    }
    if (!finish_row(pixels[0]) || !finish_row(pixels[1]) || !finish_row(pixels[2])) return;
  }
}

}  // namespace voxpix::edge::detail
