#include <algorithm>

#include "cuda/edge/strip_roll.cuh"
#include "cuda/launch.hpp"
#include "cuda/ptx.cuh"

namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;

constexpr int kMaxBlock = 512;  // a larger one would leave a thread too few registers

template <Norm kNorm, bool kHysteresis>
__global__ void __launch_bounds__(kMaxBlock) edge_strips(const __grid_constant__ Strips strips) {
  if (kHysteresis) device::let_next_kernel_start();
  if (kHysteresis && warp_in_grid() == 0) *strips.hysteresis.unfinished = 0;
  const unsigned whole_strips = strips.whole.strips() * strips.image.frames;
  const bool is_ragged = warp_in_grid() >= whole_strips;
  const Columns& columns = is_ragged ? strips.ragged : strips.whole;
  const unsigned strip = warp_in_grid() - (is_ragged ? whole_strips : 0);
  if (strip >= columns.strips() * strips.image.frames) return;

  const int frame = strip / columns.down / columns.across;
  const int column = columns.first + strip / columns.down % columns.across;
  const int x = column * kStripWidth + (lane_index() - 1) * kLanePixels;
  const int top = strip % columns.down * columns.rows;
  if (!strips.aligned) {
    roll_down<kNorm, kHysteresis, Access::shifted>(strips, x, top, columns.rows, frame);
  } else if (is_ragged) {
    roll_down<kNorm, kHysteresis, Access::ragged>(strips, x, top, columns.rows, frame);
  } else {
    roll_down<kNorm, kHysteresis, Access::words>(strips, x, top, columns.rows, frame);
  }
}

template <Norm kNorm>
auto kernel_for(const Thresholds& thresholds) {
  return thresholds.need_hysteresis() ? edge_strips<kNorm, true> : edge_strips<kNorm, false>;
}

bool is_aligned(ImageView<const std::uint8_t> view) {
  const auto address = reinterpret_cast<std::uintptr_t>(view.data);
  return (address | view.pitch | view.frame_stride) % kLanePixels == 0;
}

}  // namespace

/// Tall strips spend less on their four rows of halo, and short ones keep more warps busy. These
/// are the shortest that take the fewest rounds of the card.
int rows_of_strip(int columns_of_strips, int height, int multiprocessors) {
  constexpr int kBusyWarps = 16;  // to a multiprocessor
  constexpr int kMaxRows = 72;
  const int warps = multiprocessors * kBusyWarps;
  const int rounds = divide_up(columns_of_strips * divide_up(height, kMaxRows), warps);
  const int down = rounds * warps / columns_of_strips;
  return std::max(divide_up(height, down), 2);
}

void suppress_in_strips(const AnyJob& any, const Thresholds& thresholds,
                        const Hysteresis& hysteresis, const KernelSettings& settings) {
  if (!std::holds_alternative<Job<std::uint8_t>>(any)) {
    return suppress_in_float_strips(any, thresholds, hysteresis, settings);
  }
  const auto& job = std::get<Job<std::uint8_t>>(any);
  const auto& image = job.image;
  const bool has_words = thresholds.need_hysteresis();
  const bool aligned = is_aligned(image) && (has_words || is_aligned(job.edges));
  // Strips reach to the end of the last word, which needs its zeros, or of the last shifted bytes.
  const int width = has_words ? hysteresis.columns * kWordWidth : image.width + (aligned ? 0 : 3);
  const int across = divide_up(width, kStripWidth);
  const bool has_ragged = aligned && image.width % kLanePixels != 0;
  const int whole = has_ragged ? std::max(image.width - kLanePixels, 0) / kStripWidth : across;
  // A ragged strip is slower, so it is cut shorter, and counts as one and a half.
  const int load = divide_up((3 * across - whole) * image.frames, 2);
  const int rows = rows_of_strip(load, image.height, settings.multiprocessors);
  const auto cut = [&](unsigned first, unsigned end, int rows_each) {
    return Columns{first, end - first, divide_up<unsigned>(image.height, rows_each), rows_each};
  };
  const float unit = magnitude_unit(thresholds.norm);
  const Strips strips{image,
                      job.edges,
                      hysteresis,
                      thresholds.low * unit,
                      (thresholds.high - thresholds.low) * unit,
                      cut(0, whole, rows),
                      cut(whole, across, divide_up(2 * rows, 3)),
                      aligned};
  const auto kernel = thresholds.norm == Norm::l2 ? kernel_for<Norm::l2>(thresholds)
                                                  : kernel_for<Norm::l1>(thresholds);
  const int block = std::min(settings.block_or(kStripBlock), kMaxBlock);
  const unsigned warps = (strips.whole.strips() + strips.ragged.strips()) * image.frames;
  const unsigned blocks = divide_up<unsigned>(warps, block / kWarpSize);
  device::Launch(blocks, block, settings.stream).run("edge_strips", kernel, strips);
}

}  // namespace voxpix::edge::detail
