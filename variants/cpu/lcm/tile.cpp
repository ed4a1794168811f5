#include "cpu/lcm/tile.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

// Vectors must have a size known when compiling; the other targets would only cost compile time.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/lcm/tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/lcm/scale-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxpix::lcm::detail::HWY_NAMESPACE {

constexpr float kLowest = std::numeric_limits<float>::lowest();

/// Copies the tile's row `y`, and `reach` pixels on both sides, into the ring.
template <class Pixel>
void load_row(const ImageView<const Pixel>& frame, const TileJob& job, int y, int reach,
              RollingRows<Pixel>& rows) {
  const Pixel* from = frame.row(std::clamp(job.top + y, 0, frame.height - 1)) + job.left;
  Pixel* to = rows.pixels[y & (rows.kPixelRows - 1)] + kTileStep;
  const int begin = std::max(-reach, -job.left);
  const int end = std::min(job.width + reach, frame.width - job.left);
  std::fill(to - reach, to + begin, from[begin]);
  std::copy(from + begin, from + end, to + begin);
  std::fill(to + end, to + job.width + reach, from[end - 1]);
}

/// Moves a finished row of contrasts to the map, adds it to `moments`, and leaves kLowest for the
/// next row.
void store_row(float* contrast, const TileJob& job, int y, Moments& moments) {
  using Doubles = hn::CappedTag<double, 8>;
  constexpr int kDoubles = hn::MaxLanes(Doubles());
  const int padded = voxpix::detail::round_up(job.width, kFloats);
  std::fill(contrast + job.width, contrast + padded, 0.0F);  // adds nothing to the moments
  float* map = job.map.row(y);
  auto peak = hn::Set(Floats(), kLowest);
  auto sum = hn::Zero(Doubles());
  auto squares = hn::Zero(Doubles());
  for (int x = 0; x < padded; x += kFloats) {
    const auto values = hn::Load(Floats(), contrast + x);
    peak = hn::Max(peak, values);
    hn::Store(values, Floats(), map + x);
    auto own_sum = hn::Zero(Doubles());
    auto own_squares = hn::Zero(Doubles());
    for (int i = 0; i < kFloats; i += kDoubles) {
      const auto wide =
          hn::PromoteTo(Doubles(), hn::Load(hn::Rebind<float, Doubles>(), contrast + x + i));
      own_sum = i == 0 ? wide : own_sum + wide;
      own_squares = i == 0 ? wide * wide : hn::MulAdd(wide, wide, own_squares);
    }
    sum += own_sum;
    squares += own_squares;
    hn::Store(hn::Set(Floats(), kLowest), Floats(), contrast + x);
  }
  job.row_peaks[y] = hn::GetLane(hn::MaxOfLanes(Floats(), peak));
  moments.sum += hn::GetLane(hn::SumOfLanes(Doubles(), sum));
  moments.squares += hn::GetLane(hn::SumOfLanes(Doubles(), squares));
}

/// A tile's rows are too short for the hardware to see them coming.
template <class T>
HWY_INLINE void prefetch(const T* row, int count) {
  for (int x = 0; x < count; x += 64 / sizeof(T)) __builtin_prefetch(row + x, 0, 2);
}

enum class Stage { columns, cells, contrast };

template <Stage kStage, class Pixel, int kSize = 1>
void run_stage(RollingRows<Pixel>& rows, int width, int y, Method method, CellSizes sizes) {
  RollingScale<Pixel, kSize> scale(rows, width);
  const bool wanted = sizes.contains(kSize);
  if constexpr (kStage == Stage::columns) {
    if (wanted && y >= -2 * reach_of(kSize)) scale.roll_columns(y);
    if (method == Method::lcm && y >= 0 && (wanted || kSize > 1)) scale.find_brightest(y);
  } else if constexpr (kStage == Stage::cells) {
    if (wanted) scale.sum_cells(y);
  } else if (wanted) {
    method == Method::lcm ? scale.add_lcm(y) : scale.add_mpcm(y);
  }
  if constexpr (kSize < kLargestCell) {
    if (kSize < sizes.largest) run_stage<kStage, Pixel, kSize + 2>(rows, width, y, method, sizes);
  }
}

/// Each stage runs for all sizes before the next starts, so that its stores have reached the cache
/// when they are read back at other alignments.
template <class Pixel>
Moments roll_through(const ImageView<const Pixel>& frame, const TileJob& job, Method method,
                     CellSizes sizes, RollingRows<Pixel>& rows) {
  const int reach = reach_of(sizes.largest);
  std::fill_n(rows.contrast, kMaxTileWidth, kLowest);
  Moments moments{};
  for (int y = -2 * reach; y < job.height; ++y) {
    load_row(frame, job, y + reach, reach, rows);
    prefetch(frame.row(std::clamp(job.top + y + reach + 2, 0, frame.height - 1)) + job.left,
             job.width);
    if (y >= 0) prefetch(job.map.row(y), job.width);
    run_stage<Stage::columns>(rows, job.width, y, method, sizes);
    run_stage<Stage::cells>(rows, job.width, y, method, sizes);
    if (y < 0) continue;
    run_stage<Stage::contrast>(rows, job.width, y, method, sizes);
    store_row(rows.contrast, job, y, moments);
  }
  return moments;
}

Moments map_tile_8(const ImageView<const std::uint8_t>& frame, const TileJob& job, Method method,
                   CellSizes sizes, RollingRows<std::uint8_t>& rows) {
  return roll_through(frame, job, method, sizes, rows);
}

Moments map_tile_16(const ImageView<const std::uint16_t>& frame, const TileJob& job, Method method,
                    CellSizes sizes, RollingRows<std::uint16_t>& rows) {
  return roll_through(frame, job, method, sizes, rows);
}

std::uint32_t mark_word(const float* values, float threshold) {
  std::uint32_t word = 0;
  for (int x = 0; x < 32; x += kFloats) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(Floats(), hn::Load(Floats(), values + x) > hn::Set(Floats(), threshold),
                      bytes);
    word |= static_cast<std::uint32_t>(bytes[0] | bytes[1] << 8) << x;
  }
  return word;
}

void mark_rows(const TileJob& job, float threshold, const ImageView<std::uint32_t>& bits) {
  for (int y = 0; y < job.height; ++y) {
    std::uint32_t* words = bits.row(job.top + y) + job.left / 32;
    if (job.row_peaks[y] <= threshold) {
      std::fill_n(words, words_a_row(job.width), 0);
      continue;
    }
    for (int x = 0; x < job.width; x += 32) {
      words[x / 32] = mark_word(job.map.row(y) + x, threshold) & bits_within(x, job.width);
    }
  }
}

}  // namespace voxpix::lcm::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::lcm::detail {

HWY_EXPORT(map_tile_8);
HWY_EXPORT(map_tile_16);
HWY_EXPORT(mark_rows);

Moments map_tile(ImageView<const std::uint8_t> frame, const TileJob& job, Method method,
                 CellSizes sizes, RollingRows<std::uint8_t>& rows) {
  return HWY_DYNAMIC_DISPATCH(map_tile_8)(frame, job, method, sizes, rows);
}

Moments map_tile(ImageView<const std::uint16_t> frame, const TileJob& job, Method method,
                 CellSizes sizes, RollingRows<std::uint16_t>& rows) {
  return HWY_DYNAMIC_DISPATCH(map_tile_16)(frame, job, method, sizes, rows);
}

void mark_tile(const TileJob& job, float threshold, ImageView<std::uint32_t> bits) {
  HWY_DYNAMIC_DISPATCH(mark_rows)(job, threshold, bits);
}

}  // namespace voxpix::lcm::detail
#endif
