#include <algorithm>
#include <cstddef>

#include "cuda/edge/float_math.cuh"
#include "cuda/edge/kernels.hpp"
#include "cuda/launch.hpp"
#include "cuda/ptx.cuh"

// Strips for 16 bits, whose sums half precision cannot hold, and for colour. A warp rolls down a
// strip with four pixels to a lane, and its two outer lanes only supply the halo. It loads single
// channels, so any address will do.
namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;

constexpr int kPixels = 4;
constexpr int kWidth = (kWarpSize - 2) * kPixels;
constexpr int kMaxBlock = 512;

template <class Pixel, class Magnitude>
struct Strips {
  ImageView<const Pixel> image;
  ImageView<std::uint8_t> edges;
  Hysteresis hysteresis;
  Magnitude low;
  Magnitude high;
  unsigned across;
  unsigned down;
  int rows;
};

template <class Pixel>
struct LaneRow {
  unsigned channels[kChannels<Pixel>][kPixels];
};

/// Reads a lane's way down a frame, with the border replicated on all sides.
template <class Pixel>
class LaneReader {
 public:
  __device__ LaneReader(const ImageView<const Pixel>& image, int x, int frame)
      : pitch_(image.pitch), last_y_(image.height - 1) {
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      tops_[i] =
          reinterpret_cast<const char*>(image.row(0, frame) + min(max(x + i, 0), image.width - 1));
    }
  }

  __device__ __forceinline__ LaneRow<Pixel> load(int y) const {
    const std::size_t offset = static_cast<unsigned>(min(max(y, 0), last_y_)) * pitch_;
    LaneRow<Pixel> row;
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const auto* pixel = reinterpret_cast<const Channel<Pixel>*>(tops_[i] + offset);
      VOXPIX_UNROLL
      for (int channel = 0; channel < kChannels<Pixel>; ++channel)
        row.channels[channel][i] = __ldg(pixel + channel);
    }
    return row;
  }

 private:
  const char* tops_[kPixels];
  std::size_t pitch_;
  int last_y_;
};

/// One channel's. A pixel becomes a float by standing in the lowest bits of 2^23, which is quicker
/// than a conversion.
class RollingSobel {
 public:
  /// Takes the next row. From the third on, gives the gradients of the row before it.
  __device__ __forceinline__ void push(const unsigned (&bits)[kPixels],
                                       FloatGradient (&gradients)[kPixels]) {
    float pixels[kPixels + 2];
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i)
      pixels[i + 1] = __uint_as_float(bits[i] | 0x4b000000) - 0x1p23F;
    pixels[0] = from_previous_lane(pixels[kPixels]);
    pixels[kPixels + 1] = from_next_lane(pixels[1]);
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const FloatGradient row{pixels[i + 2] - pixels[i],
                              fmaf(2, pixels[i + 1], pixels[i] + pixels[i + 2])};
      gradients[i] = {fmaf(2, newer_[i].x, older_[i].x) + row.x, row.y - older_[i].y};
      older_[i] = newer_[i];
      newer_[i] = row;
    }
  }

 private:
  // The last two rows' differences and weighted sums along the row.
  FloatGradient older_[kPixels] = {};
  FloatGradient newer_[kPixels] = {};
};

template <class Magnitude>
struct Row {
  __device__ Magnitude& operator[](int pixel) { return magnitudes[pixel + 1]; }
  __device__ Magnitude operator[](int pixel) const { return magnitudes[pixel + 1]; }

  Magnitude magnitudes[kPixels + 2];  // of pixels -1 to 4
  FloatGradient gradients[kPixels];
};

/// Of each pixel's strongest channel. Those from `inside` on lose to every edge.
template <class Magnitude, class Pixel>
__device__ __forceinline__ Row<Magnitude> measure_row(RollingSobel (&sobels)[kChannels<Pixel>],
                                                      const LaneRow<Pixel>& next, int inside) {
  Row<Magnitude> row;
  VOXPIX_UNROLL
  for (int channel = 0; channel < kChannels<Pixel>; ++channel) {
    FloatGradient gradients[kPixels];
    sobels[channel].push(next.channels[channel], gradients);
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const Magnitude magnitude = Magnitude::of(gradients[i]);
      if (channel > 0 && magnitude - row[i] <= 0) continue;
      row[i] = magnitude;
      row.gradients[i] = gradients[i];
    }
  }
  VOXPIX_UNROLL
  for (int i = 0; i < kPixels; ++i) {
    if (i >= inside) row[i].high = 0;
  }
  row[-1] = row[kPixels - 1].of_previous_lane();
  row[kPixels] = row[0].of_next_lane();
  return row;
}

/// A row's leads over the row above it, and over the pixel to the left. Each serves both pixels.
struct RowLeads {
  RowLeads() = default;
  template <class Magnitude>
  __device__ __forceinline__ RowLeads(const Row<Magnitude>& above, const Row<Magnitude>& row) {
    VOXPIX_UNROLL
    for (int i = 0; i <= kPixels; ++i) {
      at[i] = {row[i] - row[i - 1], row[i] - above[i], row[i] - above[i - 1],
               row[i - 1] - above[i]};
    }
  }

  Leads at[kPixels + 1];  // but `rising` is that of the pixel before
};

__device__ __forceinline__ bool is_maximum(FloatGradient gradient, const RowLeads& level,
                                           const RowLeads& below, int i) {
  return detail::is_maximum(
      gradient,
      {level.at[i].horizontal, level.at[i].vertical, level.at[i].falling, level.at[i + 1].rising},
      {-level.at[i + 1].horizontal, -below.at[i].vertical, -below.at[i + 1].falling,
       -below.at[i].rising});
}

/// The low byte of `bits` is a lane's survivors, and the next its edges. Two lanes share each byte.
__device__ __forceinline__ void write_bits(std::uint8_t* word_byte, unsigned bits, bool has_word) {
  bits += from_next_lane(bits) << kPixels;
  if (!has_word) return;
  word_byte[offsetof(EdgeWord, survivors)] = bits;
  word_byte[offsetof(EdgeWord, edges)] = bits >> 8;
}

__device__ __forceinline__ void write_bytes(std::uint8_t* to, unsigned bytes, int count,
                                            bool is_whole_word) {
  if (is_whole_word) {
    *reinterpret_cast<unsigned*>(to) = bytes;
    return;
  }
#pragma unroll 1
  for (int i = 0; i < count; ++i) to[i] = bytes >> 8 * i;
}

template <class Pixel, class Magnitude, bool kHysteresis>
__global__ void __launch_bounds__(kMaxBlock)
    edge_float_strips(const __grid_constant__ Strips<Pixel, Magnitude> strips) {
  const Hysteresis& hysteresis = strips.hysteresis;
  const unsigned strip = warp_in_grid();
  if (kHysteresis) device::let_next_kernel_start();
  if (kHysteresis && strip == 0) *hysteresis.unfinished = 0;
  const int frame = strip / strips.down / strips.across;
  if (frame >= strips.image.frames) return;
  const int height = strips.image.height;
  const int x = strip / strips.down % strips.across * kWidth + (lane_index() - 1) * kPixels;
  const int top = strip % strips.down * strips.rows;
  const int inside = x < 0 ? 0 : min(strips.image.width - x, kPixels);

  const bool is_halo = lane_index() == 0 || lane_index() == kWarpSize - 1;
  const bool has_word = !is_halo && x % 8 == 0 && x < hysteresis.columns * kWordWidth;
  EdgeWord* first_word = hysteresis.words + hysteresis.index(x / kWordWidth, top, frame);
  auto* word_byte = reinterpret_cast<std::uint8_t*>(first_word) + x % kWordWidth / 8;
  std::uint8_t* output = strips.edges.row(top, frame) + x;
  const int to_write = is_halo ? 0 : inside;
  const bool writes_words =
      to_write == kPixels &&
      (reinterpret_cast<std::uintptr_t>(output) | strips.edges.pitch) % kPixels == 0;

  const LaneReader<Pixel> reader(strips.image, x, frame);
  RollingSobel sobels[kChannels<Pixel>];
  measure_row<Magnitude>(sobels, reader.load(top - 2), 0);
  measure_row<Magnitude>(sobels, reader.load(top - 1), 0);
  const auto above = measure_row<Magnitude>(sobels, reader.load(top), top > 0 ? inside : 0);
  auto level = measure_row<Magnitude>(sobels, reader.load(top + 1), inside);
  RowLeads leads(above, level);
  LaneRow<Pixel> ahead = reader.load(top + 2);

  const int bottom = min(top + strips.rows, height);
  int y = top;
  const auto finish_row = [&] {
    const LaneRow<Pixel> next = ahead;
    ahead = reader.load(y + 3);
    const auto below = measure_row<Magnitude>(sobels, next, y + 1 < height ? inside : 0);
    const RowLeads leads_below(level, below);
    unsigned found = 0;
    VOXPIX_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const bool is_peak = is_maximum(level.gradients[i], leads, leads_below, i);
      if (is_peak & (level[i] - strips.low > 0)) found |= kHysteresis ? 1U << i : 0xffU << 8 * i;
      if (kHysteresis & is_peak & (level[i] - strips.high > 0)) found |= 0x100 << i;
    }
    kHysteresis ? write_bits(word_byte, found, has_word)
                : write_bytes(output, found, to_write, writes_words);
    output += strips.edges.pitch;
    word_byte += sizeof(EdgeWord);
    level = below;
    leads = leads_below;
    return ++y < bottom;
  };
  // After three rows every value is back in the register that it started in.
  while (finish_row() && finish_row() && finish_row()) {
  }
}

template <Norm kNorm, class Pixel>
void launch(const Job<Pixel>& job, const Thresholds& thresholds, const Hysteresis& hysteresis,
            const KernelSettings& settings) {
  using Magnitude = FloatMagnitude<Pixel, kNorm>;
  const auto& image = job.image;
  // Strips reach to the end of the last word, which needs its zeros.
  const unsigned across = divide_up(std::max(image.width, hysteresis.columns * kWordWidth), kWidth);
  const int rows = rows_of_strip(across * image.frames, image.height, settings.multiprocessors);
  const Strips<Pixel, Magnitude> strips{image,
                                        job.edges,
                                        hysteresis,
                                        Magnitude::of(thresholds.low),
                                        Magnitude::of(thresholds.high),
                                        across,
                                        divide_up<unsigned>(image.height, rows),
                                        rows};
  const auto kernel = thresholds.need_hysteresis() ? edge_float_strips<Pixel, Magnitude, true>
                                                   : edge_float_strips<Pixel, Magnitude, false>;
  const int block = std::min(settings.block_or(kStripBlock), kMaxBlock);
  const unsigned blocks =
      divide_up<unsigned>(across * strips.down * image.frames, block / kWarpSize);
  device::Launch(blocks, block, settings.stream).run("edge_float_strips", kernel, strips);
}

}  // namespace

void suppress_in_float_strips(const AnyJob& any, const Thresholds& thresholds,
                              const Hysteresis& hysteresis, const KernelSettings& settings) {
  const auto launch_unless_bytes = [&](const auto& job) {
    if constexpr (sizeof *job.image.data > 1) {
      thresholds.norm == Norm::l2 ? launch<Norm::l2>(job, thresholds, hysteresis, settings)
                                  : launch<Norm::l1>(job, thresholds, hysteresis, settings);
    }
  };
  std::visit(launch_unless_bytes, any);
}

}  // namespace voxpix::edge::detail
