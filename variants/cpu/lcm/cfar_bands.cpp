#include "cpu/lcm/cfar_bands.hpp"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/lcm/cfar_bands.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops over the shared math, which the compiler vectorises for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace voxpix::lcm::detail::cfar::HWY_NAMESPACE {
namespace {

struct Loops {
  template <int kWidth, int kHeight, class Work>
  void for_each(const Work& work) const {
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) work(x, y);
    }
  }

  template <int kWidth, int kHeight, class Work>
  void for_each_up_to(int columns, int rows, const Work& work) const {
    for (int y = 0; y < smaller(rows, kHeight); ++y) {
#pragma omp simd
      for (int x = 0; x < smaller(columns, kWidth); ++x) work(x, y);
    }
  }
};

/// The padding repeats the last pixel.
template <class Pixel>
void repair_row(ImageView<const Pixel> frame, int y, Pixel* HWY_RESTRICT to) {
  const Pixel* above = frame.row(neighbour_row(y - 1, frame.height));
  const Pixel* level = frame.row(y);
  const Pixel* below = frame.row(neighbour_row(y + 1, frame.height));
  const auto repair = [&](int left, int x, int right) HWY_ATTR {
    to[x] = repaired<Level<Pixel>>(
        level_of(level[x]), {level_of(above[left]), level_of(above[x]), level_of(above[right])},
        {level_of(below[left]), level_of(below[x]), level_of(below[right])});
  };
  const int last = frame.width - 1;
  repair(0, 0, smaller(1, last));
  for (int x = 1; x < last; ++x) repair(x - 1, x, x + 1);
  repair(larger(last - 1, 0), last, last);
  std::fill(to + frame.width, to + voxpix::detail::round_up(frame.width, kCellPixels), to[last]);
}

template <class Pixel>
void repair_if_given(const Frames& frames, const Planes& planes, int frame, int top) {
  const auto* view = std::get_if<ImageView<const Pixel>>(&frames);
  if (view == nullptr) return;
  for (int y = top; y < smaller(top + kBandRows, planes.height); y += 2) {
    const int next = smaller(y + 1, planes.height - 1);
    Pixel* upper = planes.pixel_row<Pixel>(frame, y);
    Pixel* lower = planes.pixel_row<Pixel>(frame, next);
    repair_row(view->frame(frame), y, upper);
    repair_row(view->frame(frame), next, lower);
    float* HWY_RESTRICT blocks = planes.blocks + planes.block_row(frame, y / 2);
    for (int x = 0, end = planes.blocks_across(); x < end; ++x) {
      blocks[x] = (upper[2 * x] + upper[2 * x + 1]) + (lower[2 * x] + lower[2 * x + 1]);
    }
  }
}

template <class Pixel>
void mark_row(const Planes& planes, int frame, int y, float k, std::uint32_t* words) {
  const Pixel* pixels = planes.pixel_row<Pixel>(frame, y);
  const float* background = planes.background + planes.block_row(frame, y / 2);
  // Nearly every row of a cell is far from the threshold, and its brightest pixel shows that.
  constexpr int kCells = 64;
  const float* clutter = planes.clutter + planes.cell_row(frame, y / kCellPixels);
  std::fill_n(words, words_a_row(planes.width), 0);
  for (int first = 0; first < planes.cells_across(); first += kCells) {
    const int cells = smaller(kCells, planes.cells_across() - first);
    float contrasts[kCells * kCellBlocks];
    for (int at = 0; at < cells * kCellBlocks; ++at) {
      const int block = first * kCellBlocks + at;
      contrasts[at] = contrast(larger(pixels[2 * block], pixels[2 * block + 1]), background[block]);
    }
    for (int at = 0; at < cells; ++at) {
      const float* four = contrasts + at * kCellBlocks;
      if (!may_exceed(larger(larger(four[0], four[1]), larger(four[2], four[3])),
                      clutter[first + at], k))
        continue;
      const int left = (first + at) * kCellPixels;
      for (int x = left; x < smaller(left + kCellPixels, planes.width); ++x) {
        if (planes.at(frame, y, x) > k) words[x / 32] |= 1U << x % 32;
      }
    }
  }
}

}  // namespace

HWY_FLATTEN void repair_rows(const Frames& frames, const Planes& planes, int frame, int top) {
  repair_if_given<std::uint8_t>(frames, planes, frame, top);
  repair_if_given<std::uint16_t>(frames, planes, frame, top);
  repair_if_given<float>(frames, planes, frame, top);
}

HWY_FLATTEN void surround_rows(const Planes& planes, int frame, int top) {
  SurroundTile tile;
  for (int left = 0; left < planes.blocks_across(); left += SurroundTile::kWidth) {
    tile.run(Loops(), planes, frame, left, top / 2);
  }
  for (int y = top / kCellPixels; y < smaller((top + kBandRows) / kCellPixels, planes.cells_down());
       ++y) {
    RowSums row{};
    for (int x = 0; x < planes.cells_across(); ++x) add_cell(row, planes, frame, x, y);
    planes.rows[std::size_t{1} * frame * planes.cells_down() + y] = row;
  }
}

HWY_FLATTEN void mark_rows(const Planes& planes, int frame, int top, float k,
                           ImageView<std::uint32_t> bits) {
  ClutterTile tile;
  for (int left = 0; left < planes.cells_across(); left += ClutterTile::kWidth) {
    tile.run(Loops(), planes, frame, left, top / kCellPixels);
  }
  for (int y = top; y < smaller(top + kClutterBandRows, planes.height); ++y) {
    if (planes.pixel_size == 1) mark_row<std::uint8_t>(planes, frame, y, k, bits.row(y, frame));
    if (planes.pixel_size == 2) mark_row<std::uint16_t>(planes, frame, y, k, bits.row(y, frame));
    if (planes.pixel_size == 4) mark_row<float>(planes, frame, y, k, bits.row(y, frame));
  }
}

}  // namespace voxpix::lcm::detail::cfar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::lcm::detail::cfar {

HWY_EXPORT(repair_rows);
HWY_EXPORT(surround_rows);
HWY_EXPORT(mark_rows);

void repair_band(const Frames& frames, const Planes& planes, int frame, int top) {
  HWY_DYNAMIC_DISPATCH(repair_rows)(frames, planes, frame, top);
}

void surround_band(const Planes& planes, int frame, int top) {
  HWY_DYNAMIC_DISPATCH(surround_rows)(planes, frame, top);
}

void mark_band(const Planes& planes, int frame, int top, float k, ImageView<std::uint32_t> bits) {
  HWY_DYNAMIC_DISPATCH(mark_rows)(planes, frame, top, k, bits);
}

}  // namespace voxpix::lcm::detail::cfar
#endif
