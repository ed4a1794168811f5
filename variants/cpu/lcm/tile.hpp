#pragma once

#include <cstdint>
#include <type_traits>

#include "lcm/formulas.hpp"

// The `cpu` backend's work on one tile, in the best instruction set that the processor has.
namespace voxpix::lcm::detail {

/// Tiles start at a multiple of this: the pixels in the widest vector.
constexpr int kTileStep = 64;

/// Narrow enough for the rows in use to stay in the first-level cache.
constexpr int kMaxTileWidth = 384;

struct TileJob {
  int left;
  int top;
  int width;
  int height;
  ImageView<float> map;  // the tile's part; its rows are aligned, and padded to 32 pixels
  float* row_peaks;      // the largest value in each of those rows
};

/// One thread's rolling rows. Each has kTileStep columns of margin on both sides.
template <class Pixel>
struct alignas(64) RollingRows {
  /// Cell sums fit twice the pixel's width.
  using Sum = std::conditional_t<sizeof(Pixel) == 1, std::uint16_t, std::int32_t>;
  static constexpr int kPitch =
      kMaxTileWidth + 2 * kTileStep + 64;  // rows must not share cache sets
  static constexpr int kPixelRows = 32;

  struct Scale {
    Sum columns[kPitch];                      // sums down one cell's height
    Pixel brightest[kPitch];                  // maxima down the centre cell's height
    Sum cells[2 * kLargestCell + 1][kPitch];  // a ring of 2 * size + 1 rows of cell sums
  };

  Pixel pixels[kPixelRows][kPitch];  // a ring of the frame's rows, with its border replicated
  Pixel zeros[kPitch];
  float contrast[kMaxTileWidth];
  Scale scales[kLargestCell / 2 + 1];
};

/// Fills the tile's map and row peaks, and returns its moments. `rows` was zeroed when it was made.
Moments map_tile(ImageView<const std::uint8_t> frame, const TileJob& job, Method method,
                 CellSizes sizes, RollingRows<std::uint8_t>& rows);
Moments map_tile(ImageView<const std::uint16_t> frame, const TileJob& job, Method method,
                 CellSizes sizes, RollingRows<std::uint16_t>& rows);

/// Writes the tile's words of one frame's bit array.
void mark_tile(const TileJob& job, float threshold, ImageView<std::uint32_t> bits);

}  // namespace voxpix::lcm::detail
