#include <algorithm>
#include <cstddef>

#include "cuda/edge/word_bits.cuh"
#include "cuda/launch.hpp"
#include "cuda/ptx.cuh"
#include "cuda/warp.cuh"
#include "edge/gradient.hpp"

// Strips for 16 bits, whose sums half precision cannot hold, and for colour. A warp rolls down a
// strip with four pixels to a lane, and its two outer lanes only supply the halo. It loads single
// channels, so any address will do.
namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;

constexpr int kPixels = 4;
constexpr int kWidth = (kWarpSize - 2) * kPixels;
constexpr int kMaxBlock = 512;

template <class Pixel>
struct Strips {
  ImageView<const Pixel> image;
  ImageView<std::uint8_t> edges;
  Hysteresis hysteresis;
  Magnitude<Pixel> low;
  Magnitude<Pixel> high;
  unsigned across;
  unsigned down;
  int rows;
};

template <class Pixel>
struct LaneRow {
  int channels[kChannels<Pixel>][kPixels];
};

/// With the border replicated on all sides.
template <class Pixel>
__device__ __forceinline__ LaneRow<Pixel> load_row(const ImageView<const Pixel>& frame, int x,
                                                   int y) {
  const Pixel* row = frame.row(min(max(y, 0), frame.height - 1));
  LaneRow<Pixel> loaded;
  VOXPIX_UNROLL
  for (int i = 0; i < kPixels; ++i) {
    const auto* pixel =
        channels_of(row + static_cast<unsigned>(min(max(x + i, 0), frame.width - 1)));
    VOXPIX_UNROLL
    for (int channel = 0; channel < kChannels<Pixel>; ++channel)
      loaded.channels[channel][i] = __ldg(pixel + channel);
  }
  return loaded;
}

/// One channel's. Each of Sobel's kernels is sums of neighbours, and one difference.
template <class Pixel>
class RollingSobel {
 public:
  /// Takes the next row. From the third on, gives the gradients of the row before it.
  __device__ __forceinline__ void push(const int (&pixels)[kPixels],
                                       Gradient<Pixel> (&gradients)[kPixels]) {
    const int before = from_previous_lane(pixels[kPixels - 1]), after = from_next_lane(pixels[0]);
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const int left = i > 0 ? pixels[i - 1] : before;
      const int right = i < kPixels - 1 ? pixels[i + 1] : after;
      const int step = right - left, smooth = left + 2 * pixels[i] + right;
      gradients[i] = {older_[i].x + 2 * newer_[i].x + step, smooth - older_[i].y};
      older_[i] = newer_[i];
      newer_[i] = {step, smooth};
    }
  }

 private:
  // The last two rows' differences and weighted sums along the row.
  int2 older_[kPixels] = {};
  int2 newer_[kPixels] = {};
};

/// A row between the two halves of its suppression.
template <class Pixel>
struct Candidates {
  __device__ Magnitude<Pixel>& operator[](int pixel) { return magnitudes[pixel + 1]; }
  __device__ Magnitude<Pixel> operator[](int pixel) const { return magnitudes[pixel + 1]; }

  Magnitude<Pixel> magnitudes[kPixels + 2];  // of pixels -1 to 4
  Direction directions[kPixels];
  bool beats_first[kPixels];  // the neighbour above or to the left, and the low threshold
};

/// Of each pixel's strongest channel. Pixels outside the image have no magnitude.
template <class Pixel, Norm kNorm>
__device__ __forceinline__ Candidates<Pixel> measure_row(
    RollingSobel<Pixel> (&sobels)[kChannels<Pixel>], const LaneRow<Pixel>& next, int inside) {
  Candidates<Pixel> row;
  Gradient<Pixel> best[kPixels];
  VOXPIX_UNROLL
  for (int channel = 0; channel < kChannels<Pixel>; ++channel) {
    Gradient<Pixel> gradients[kPixels];
    sobels[channel].push(next.channels[channel], gradients);
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const Magnitude<Pixel> magnitude = gradients[i].magnitude(kNorm);
      if (channel > 0 && magnitude <= row[i]) continue;
      row[i] = magnitude;
      best[i] = gradients[i];
    }
  }
  VOXPIX_UNROLL
  for (int i = 0; i < kPixels; ++i) {
    if (i >= inside) row[i] = 0;
    row.directions[i] = best[i].direction();
  }
  row[-1] = from_previous_lane(row[kPixels - 1]);
  row[kPixels] = from_next_lane(row[0]);
  return row;
}

/// The neighbour of `level`'s pixel in the row `other`, or beside it. `side` is -1 above and 1
/// below.
template <class Pixel>
__device__ __forceinline__ Magnitude<Pixel> neighbour(const Candidates<Pixel>& level,
                                                      const Candidates<Pixel>& other, int i,
                                                      int side) {
  const Direction direction = level.directions[i];
  const auto straight = direction == Direction::horizontal ? level[i + side] : other[i];
  const auto diagonal = direction == Direction::falling ? other[i + side] : other[i - side];
  return static_cast<int>(direction) % 2 == 0 ? straight : diagonal;
}

/// Bit i is set if pixel i survives, and bit 8 + i if it is also above `high`.
template <class Pixel>
__device__ __forceinline__ unsigned survivors_of(const Candidates<Pixel>& level,
                                                 const Candidates<Pixel>& below,
                                                 Magnitude<Pixel> high) {
  unsigned bits = 0;
  VOXPIX_UNROLL
  for (int i = 0; i < kPixels; ++i) {
    const int loses_ties = static_cast<int>(level.directions[i]) % 2;
    const bool survives =
        level.beats_first[i] & (level[i] - loses_ties >= neighbour(level, below, i, 1));
    if (survives) bits |= (level[i] > high ? 0x101 : 1) << i;
  }
  return bits;
}

/// Two lanes share a byte of the words.
__device__ __forceinline__ void write_bits(std::uint8_t* word_byte, unsigned bits, bool has_word) {
  bits |= from_next_lane(bits) << kPixels;
  if (!has_word) return;
  word_byte[offsetof(EdgeWord, survivors)] = bits;
  word_byte[offsetof(EdgeWord, edges)] = bits >> 8;
}

__device__ __forceinline__ void write_bytes(std::uint8_t* to, unsigned bits, int count) {
  const unsigned bytes = bytes_of_bits(bits);
  if (count == kPixels && reinterpret_cast<std::uintptr_t>(to) % kPixels == 0) {
    *reinterpret_cast<unsigned*>(to) = bytes;
    return;
  }
  VOXPIX_UNROLL
  for (int i = 0; i < kPixels; ++i) {
    if (i < count) to[i] = bytes >> 8 * i;
  }
}

template <class Pixel, Norm kNorm>
__global__ void __launch_bounds__(kMaxBlock)
    edge_integer_strips(const __grid_constant__ Strips<Pixel> strips) {
  const Hysteresis& hysteresis = strips.hysteresis;
  const unsigned strip = warp_in_grid();
  if (hysteresis.words != nullptr) device::let_next_kernel_start();
  if (hysteresis.words != nullptr && strip == 0) *hysteresis.unfinished = 0;
  const int frame = strip / strips.down / strips.across;
  if (frame >= strips.image.frames) return;
  const auto image = strips.image.frame(frame);
  const int x = strip / strips.down % strips.across * kWidth + (lane_index() - 1) * kPixels;
  const int top = strip % strips.down * strips.rows;
  const int bottom = min(top + strips.rows, image.height);
  const int inside = x < 0 ? 0 : min(image.width - x, kPixels);
  const bool is_halo = lane_index() == 0 || lane_index() == kWarpSize - 1;
  const bool has_word = !is_halo && x % 8 == 0 && x < hysteresis.columns * kWordWidth;
  EdgeWord* word = hysteresis.words + hysteresis.index(x / kWordWidth, top, frame);
  std::uint8_t* output = strips.edges.row(top, frame) + x;

  RollingSobel<Pixel> sobels[kChannels<Pixel>];
  LaneRow<Pixel> ahead = load_row(image, x, top);
  measure_row<Pixel, kNorm>(sobels, load_row(image, x, top - 2), 0);
  measure_row<Pixel, kNorm>(sobels, load_row(image, x, top - 1), 0);
  Candidates<Pixel> level{};
  // After two rows every value is back in the register that it started in.
#pragma unroll 2
  for (int y = top - 1; y <= bottom; ++y) {
    const LaneRow<Pixel> next = ahead;
    ahead = load_row(image, x, y + 2);
    Candidates<Pixel> below =
        measure_row<Pixel, kNorm>(sobels, next, y >= 0 && y < image.height ? inside : 0);
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      below.beats_first[i] = (below[i] > strips.low) & (below[i] > neighbour(below, level, i, -1));
    }
    const unsigned bits = survivors_of(level, below, strips.high);
    level = below;
    if (y <= top) continue;
    if (hysteresis.words != nullptr) {
      write_bits(reinterpret_cast<std::uint8_t*>(word++) + x % kWordWidth / 8, bits, has_word);
    } else {
      write_bytes(output, bits, is_halo ? 0 : inside);
      output += strips.edges.pitch;
    }
  }
}

template <class Pixel>
void launch(const Job<Pixel>& job, const Thresholds& thresholds, const Hysteresis& hysteresis,
            const KernelSettings& settings) {
  const auto& image = job.image;
  // Strips reach to the end of the last word, which needs its zeros.
  const unsigned across = divide_up(std::max(image.width, hysteresis.columns * kWordWidth), kWidth);
  const int rows = rows_of_strip(across * image.frames, image.height, settings.multiprocessors);
  const Strips<Pixel> strips{image,
                             job.edges,
                             hysteresis,
                             static_cast<Magnitude<Pixel>>(thresholds.low),
                             static_cast<Magnitude<Pixel>>(thresholds.high),
                             across,
                             divide_up<unsigned>(image.height, rows),
                             rows};
  const auto kernel = thresholds.norm == Norm::l2 ? edge_integer_strips<Pixel, Norm::l2>
                                                  : edge_integer_strips<Pixel, Norm::l1>;
  const int block = std::min(settings.block_or(kStripBlock), kMaxBlock);
  const unsigned blocks =
      divide_up<unsigned>(across * strips.down * image.frames, block / kWarpSize);
  device::Launch(blocks, block, settings.stream).run("edge_integer_strips", kernel, strips);
}

}  // namespace

void suppress_in_integer_strips(const AnyJob& any, const Thresholds& thresholds,
                                const Hysteresis& hysteresis, const KernelSettings& settings) {
  const auto launch_unless_bytes = [&](const auto& job) {
    if constexpr (sizeof *job.image.data > 1) launch(job, thresholds, hysteresis, settings);
  };
  std::visit(launch_unless_bytes, any);
}

}  // namespace voxpix::edge::detail
