#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <voxpix/image_view.hpp>

#include "common/host_device.hpp"

// The method `cfar`, which docs/algorithms.md defines. A *block* is 2 x 2 pixels, and has their
// sum. A *cell* is 4 x 4 blocks. All that surrounds a pixel is measured on those, in units of such
// sums.
namespace voxpix::lcm::detail::cfar {

constexpr int kCellBlocks = 4;
constexpr int kCellPixels = 2 * kCellBlocks;

// By value and with one comparison, which is what vector instructions do.
template <class T>
VOXPIX_HD T larger(T a, T b) {
  return a > b ? a : b;
}
template <class T>
VOXPIX_HD T smaller(T a, T b) {
  return a < b ? a : b;
}

/// Whole pixels stay whole, which is exact too and spares converting them.
template <class Pixel>
using Level = std::conditional_t<std::is_integral_v<Pixel>, int, float>;

template <class Pixel>
VOXPIX_HD Level<Pixel> level_of(Pixel pixel) {
  if constexpr (std::is_integral_v<Pixel>) {
    return pixel;
  } else {
    return std::fabs(pixel) <= 1e12F ? pixel : 0;
  }
}

/// A pixel and its neighbours to the left and right.
template <class T>
struct Three {
  T left, centre, right;

  VOXPIX_HD T highest() const { return larger(larger(left, centre), right); }
  VOXPIX_HD T lowest() const { return smaller(smaller(left, centre), right); }
};

/// Optics spread any real point over its neighbours, so a pixel far outside their range is faulty.
/// Its own row is not asked, since a whole row may be telemetry.
template <class T>
VOXPIX_HD T repaired(T pixel, const Three<T>& above, const Three<T>& below) {
  const T high = larger(above.highest(), below.highest());
  const T low = smaller(above.lowest(), below.lowest());
  const T between = smaller(larger(pixel, smaller(above.centre, below.centre)),
                            larger(above.centre, below.centre));
  return larger(pixel - high, low - pixel) > 3 * (high - low) ? between : pixel;
}

/// The first and the last row have their one neighbour on both sides.
VOXPIX_HD int neighbour_row(int y, int height) {
  return smaller(y < 0 ? 1 : y < height ? y : larger(height - 2, 0), height - 1);
}

VOXPIX_HD float contrast(float pixel, float background) { return 4 * pixel - background; }

/// The division is needed only near the threshold.
VOXPIX_HD bool may_exceed(float contrast, float clutter, float k) {
  return contrast > 0.999F * k * clutter;
}

/// Of a cell's top-hat. They are exact for whole pixels, and so independent of order.
struct CellSums {
  double sum;
  double squares;
};

/// Of a row of cells. A cell is *busy* unless its top-hat is zero throughout.
struct RowSums {
  double sum;
  int busy_blocks;
};

/// Flat cells, such as a border's or a saturated cloud's, say nothing about the clutter of the
/// rest. But a frame without noise is nearly all flat, so they are left out only up to a point.
VOXPIX_HD double blocks_that_count(int busy, int all) {
  return larger(larger(1.0 * busy, 0.25 * all), 1.0);
}

/// A batch's planes, without gaps.
struct Planes {
  VOXPIX_HD int blocks_across() const { return (width + 1) / 2; }
  VOXPIX_HD int blocks_down() const { return (height + 1) / 2; }
  VOXPIX_HD int cells_across() const { return voxpix::detail::divide_up(width, kCellPixels); }
  VOXPIX_HD int cells_down() const { return voxpix::detail::divide_up(height, kCellPixels); }

  /// Fewer at the right and the lower border.
  VOXPIX_HD int blocks_across(int first_cell, int end_cell) const {
    return smaller(end_cell * kCellBlocks, blocks_across()) - larger(first_cell, 0) * kCellBlocks;
  }
  VOXPIX_HD int blocks_down(int first_cell, int end_cell) const {
    return smaller(end_cell * kCellBlocks, blocks_down()) - larger(first_cell, 0) * kCellBlocks;
  }

  // Where a row starts. Rows of pixels and of blocks are padded to whole cells.
  VOXPIX_HD std::size_t cell_row(int frame, int y) const {
    return (std::size_t{1} * frame * cells_down() + y) * cells_across();
  }
  VOXPIX_HD std::size_t block_row(int frame, int y) const {
    return (std::size_t{1} * frame * blocks_down() + y) * cells_across() * kCellBlocks;
  }
  template <class Pixel>
  VOXPIX_HD Pixel* pixel_row(int frame, int y) const {
    return static_cast<Pixel*>(pixels) +
           (std::size_t{1} * frame * height + y) * cells_across() * kCellPixels;
  }

  /// The map, which is never stored.
  VOXPIX_HD float at(int frame, int y, int x) const {
    const float pixel = pixel_size == 1   ? pixel_row<std::uint8_t>(frame, y)[x]
                        : pixel_size == 2 ? pixel_row<std::uint16_t>(frame, y)[x]
                                          : pixel_row<float>(frame, y)[x];
    return contrast(pixel, background[block_row(frame, y / 2) + x / 2]) /
           clutter[cell_row(frame, y / kCellPixels) + x / kCellPixels];
  }

  int width;
  int height;
  int pixel_size;
  void* pixels{};  // repaired
  float* blocks{};
  float* background{};  // for each block
  CellSums* cells{};
  RowSums* rows{};
  double* floors{};  // for each frame
  float* clutter{};  // for each cell
};

/// Lays the planes out in one allocation, and returns its size. With a null `memory` it only
/// counts.
inline std::size_t place(Planes& planes, int frames, std::byte* memory) {
  std::size_t bytes = 0;
  const auto take = [&](auto*& plane, std::size_t count, std::size_t size) {
    if (memory != nullptr)
      plane = reinterpret_cast<std::remove_reference_t<decltype(plane)>>(memory + bytes);
    bytes += voxpix::detail::round_up<std::size_t>(count * size, 64);
  };
  const std::size_t blocks = planes.block_row(frames, 0), cells = planes.cell_row(frames, 0);
  take(planes.pixels, std::size_t{kCellPixels} * planes.cells_across() * planes.height * frames,
       planes.pixel_size);
  take(planes.blocks, blocks, sizeof(float));
  take(planes.background, blocks, sizeof(float));
  take(planes.cells, cells, sizeof(CellSums));
  take(planes.rows, cells / planes.cells_across(), sizeof(RowSums));
  take(planes.floors, frames, sizeof(double));
  take(planes.clutter, cells, sizeof(float));
  return bytes;
}

VOXPIX_HD void add_cell(RowSums& row, const Planes& planes, int frame, int x, int y) {
  const double sum = planes.cells[planes.cell_row(frame, y) + x].sum;
  row.sum += sum;
  if (sum > 0) row.busy_blocks += planes.blocks_across(x, x + 1) * planes.blocks_down(y, y + 1);
}

/// The frame's mean top-hat, without the two rows of cells that have the most: a large target's, or
/// those of a horizon.
VOXPIX_HD double floor_of(const Planes& planes, int frame) {
  const RowSums* rows = planes.rows + std::size_t{1} * frame * planes.cells_down();
  int busiest[2] = {-1, -1};
  double most[2] = {-1, -1};
  for (int y = 0; y < planes.cells_down(); ++y) {
    const double sum = rows[y].sum;
    if (sum > most[1]) {
      busiest[1] = sum > most[0] ? busiest[0] : y;
      most[1] = smaller(sum, most[0]);
    }
    if (sum > most[0]) {
      busiest[0] = y;
      most[0] = sum;
    }
  }
  RowSums rest{};
  int rows_of_blocks = 0;
  for (int y = 0; y < planes.cells_down(); ++y) {
    if (y == busiest[0] || y == busiest[1]) continue;
    rest = {rest.sum + rows[y].sum, rest.busy_blocks + rows[y].busy_blocks};
    rows_of_blocks += planes.blocks_down(y, y + 1);
  }
  return rest.sum / blocks_that_count(rest.busy_blocks, rows_of_blocks * planes.blocks_across());
}

}  // namespace voxpix::lcm::detail::cfar
