#pragma once

#include "cuda/lcm/arithmetic.cuh"
#include "cuda/lcm/cells.cuh"

namespace voxpix::lcm::detail {

/// The unit of the values that add_lcm and add_mpcm raise.
template <Method kMethod>
constexpr float kContrastUnit = kMethod == Method::lcm ? kUnit : 1;

/// A class holds the type, because nvcc 12.0 crashes on a dependent array bound in an alias.
template <class Pixel, int kRun>
struct Run {
  using Values = float[Lanes<Pixel>::kCount][kRun];
};
template <class Pixel, int kRun>
using RunValues = typename Run<Pixel, kRun>::Values;

/// Raises `values` to the LCM contrast at one cell size.
template <class Pixel, int kRun, int kSize, class Tile, class Maxima>
__device__ __forceinline__ void add_lcm(const Tile& tile, int x, int y, const Maxima& maxima,
                                        RunValues<Pixel, kRun>& values) {
  using L = Lanes<Pixel>;
  Word outer[kRun];  // the largest sum of each pixel's outer cells so far
  for_each_cell_column<kRun, kSize>(tile, x, y, [&](int column, CellColumn cells) {
    const Word largest = L::max(cells.top, cells.middle, cells.bottom);
    if (column < kRun) outer[column] = largest;
    if (const int i = column - kSize; i >= 0 && i < kRun) {
      outer[i] = L::max(outer[i], cells.top, cells.bottom);
    }
    if (const int i = column - 2 * kSize; i >= 0) {
      const Word sums = L::max(outer[i], largest, L::kOnes);
      const Word brightest = maxima.template at<kSize>(i);
      VOXPIX_UNROLL
      for (int lane = 0; lane < L::kCount; ++lane) {
        const float root = scaled(L::top(brightest, lane), kSize);
        const float sum = scaled(L::sum(sums, lane));
        values[lane][i] = fmaxf(values[lane][i], divide_by_sum<Pixel>(root * root, sum));
      }
    }
  });
}

/// Raises `values` to the MPCM contrast at one cell size.
template <class Pixel, int kRun, int kSize, class Tile>
__device__ __forceinline__ void add_mpcm(const Tile& tile, int x, int y,
                                         RunValues<Pixel, kRun>& values) {
  using L = Lanes<Pixel>;
  constexpr float kScale = mpcm_scale(kSize) / (kUnit * kUnit);
  CellColumn columns[kRun + 2 * kSize];
  for_each_cell_column<kRun, kSize>(tile, x, y, [&](int column, CellColumn right) {
    columns[column] = right;
    const int i = column - 2 * kSize;
    if (i < 0) return;
    const CellColumn left = columns[i];
    const CellColumn centre = columns[i + kSize];
    VOXPIX_UNROLL
    for (int lane = 0; lane < L::kCount; ++lane) {
      const float own = scaled(L::sum(centre.middle, lane));
      const auto difference = [&](Word cell) { return scaled(L::sum(cell, lane), -1, own); };
      const float straight = fminf(difference(left.middle) * difference(right.middle),
                                   difference(centre.top) * difference(centre.bottom));
      const float diagonal = fminf(difference(left.top) * difference(right.bottom),
                                   difference(left.bottom) * difference(right.top));
      values[lane][i] = fmaxf(values[lane][i], fminf(straight, diagonal) * kScale);
    }
  });
}

/// Raises `values` to the contrast at each of `sizes` from kSize on.
template <class Pixel, Method kMethod, class Constants, int kSize = 1, class Tile, class Maxima>
__device__ __forceinline__ void add_sizes(const Tile& tile, int x, int y, CellSizes sizes,
                                          Maxima& maxima,
                                          RunValues<Pixel, Constants::kRun>& values) {
  if constexpr (kMethod == Method::lcm) maxima.template grow<kSize>(tile, x, y);
  if constexpr (kSize >= Constants::kSmallestCell) {
    // MPCM keeps its branches, which hold its register use down.
    if ((Constants::kAllSizes && kMethod == Method::lcm) || sizes.contains(kSize)) {
      if constexpr (kMethod == Method::lcm) {
        add_lcm<Pixel, Constants::kRun, kSize>(tile, x, y, maxima, values);
      } else {
        add_mpcm<Pixel, Constants::kRun, kSize>(tile, x, y, values);
      }
    }
  }
  if constexpr (kSize < Constants::kLargestCell) {
    __syncwarp();  // keeps the next size's loads from moving up, and their values from spilling
    add_sizes<Pixel, kMethod, Constants, kSize + 2>(tile, x, y, sizes, maxima, values);
  }
}

}  // namespace voxpix::lcm::detail
