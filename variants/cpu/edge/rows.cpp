#include "cpu/edge/rows.hpp"

#include <algorithm>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/edge/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/edge/words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxpix::edge::detail::HWY_NAMESPACE {

/// Rolls down a frame, keeping the gradients of three rows. `Lane` holds a magnitude.
template <class Pixel, class Lane>
class Window {
 public:
  /// Ready for `advance` to centre it on `top`.
  Window(ImageView<const Pixel> image, Norm norm, int top, RowScratch& scratch)
      : image_(image), norm_(norm), y_(top - 2) {
    auto* next = reinterpret_cast<std::byte*>(scratch.data());
    carve(pixels_, next);
    carve(magnitudes_, next);
    carve(directions_, next);
    read_row(top - 2);
    read_row(top - 1);
    advance();
    advance();
  }

  void advance() {
    read_row(y_ + 2);
    magnitudes_.roll();
    directions_.roll();
    ++y_;
    const bool inside = y_ >= 0 && y_ < image_.height;
    const int width = inside ? image_.width : 0;
    const auto pixels = pixels_;
    Lane* magnitudes = magnitudes_.below;
    auto* directions = directions_.below;
    for (int x = 0; x < width; x += kWordBits) {
      find_gradients(pixels + x, norm_, magnitudes + x, directions + x);
    }
    magnitudes[-1] = 0;
    std::fill(magnitudes + width, magnitudes + padded_width(image_.width) - kWordBits, 0);
  }

  Rows<Lane> magnitudes() const { return magnitudes_; }
  const DirectionLane<Lane>* directions() const { return directions_.level; }

 private:
  template <class T>
  void carve(Rows<T>& rows, std::byte*& next) const {
    const int stride = padded_width(image_.width);
    T* first = reinterpret_cast<T*>(next) + kWordBits;
    rows = {first, first + stride, first + 2 * stride};
    next += 3 * sizeof(T) * stride;
  }

  /// The copy has the border replicated, and can be read in whole words.
  void read_row(int y) {
    const Pixel* row = image_.row(std::clamp(y, 0, image_.height - 1));
    pixels_.roll();
    std::copy_n(row, image_.width, pixels_.below);
    pixels_.below[-1] = row[0];
    pixels_.below[image_.width] = row[image_.width - 1];
  }

  ImageView<const Pixel> image_;
  Norm norm_;
  int y_;  // of the newest gradients
  Rows<Pixel> pixels_{};
  Rows<Lane> magnitudes_{};
  Rows<DirectionLane<Lane>> directions_{};
};

template <class Pixel, class Lane>
HWY_INLINE void suppress(const Job<Pixel>& job, const Thresholds& thresholds, Band band,
                         BitRows bits, RowScratch& scratch) {
  const int width = job.image.width;
  const auto low = static_cast<Lane>(thresholds.low);
  const auto high = static_cast<Lane>(thresholds.high);
  Window<Pixel, Lane> window(job.image.frame(band.frame), thresholds.norm, band.top, scratch);
  for (int y = band.top; y < band.bottom; ++y) {
    window.advance();
    const Rows<Lane> magnitudes = window.magnitudes();
    const auto* directions = window.directions();
    std::uint8_t* bytes = job.edges.row(y, band.frame);
    for (int x = 0; x < width; x += kWordBits) {
      Word survivors = exceeding(magnitudes.level + x, low);
      if (survivors != 0) survivors &= maxima(magnitudes + x, directions + x);
      if (low == high) {
        expand(survivors, bytes + x, width - x);
        continue;
      }
      const Word edges = survivors != 0 ? survivors & exceeding(magnitudes.level + x, high) : 0;
      const std::size_t word = (y - band.top) * bits.stride + x / kWordBits;
      bits.edges[word] = edges;
      bits.weak[word] = survivors & ~edges;
    }
  }
}

void suppress_8(const Job<std::uint8_t>& job, const Thresholds& thresholds, Band band, BitRows bits,
                RowScratch& scratch) {
  if (thresholds.norm == Norm::l1) {
    suppress<std::uint8_t, std::int16_t>(job, thresholds, band, bits, scratch);
  } else {
    suppress<std::uint8_t, std::int32_t>(job, thresholds, band, bits, scratch);
  }
}

void suppress_16(const Job<std::uint16_t>& job, const Thresholds& thresholds, Band band,
                 BitRows bits, RowScratch& scratch) {
  suppress<std::uint16_t, std::int64_t>(job, thresholds, band, bits, scratch);
}

void expand_rows(BitRows bits, Band band, ImageView<std::uint8_t> edges) {
  for (int y = band.top; y < band.bottom; ++y, bits.edges += bits.stride) {
    std::uint8_t* bytes = edges.row(y, band.frame);
    for (int x = 0; x < edges.width; x += kWordBits) {
      expand(bits.edges[x / kWordBits], bytes + x, edges.width - x);
    }
  }
}

}  // namespace voxpix::edge::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::edge::detail {

HWY_EXPORT(suppress_8);
HWY_EXPORT(suppress_16);
HWY_EXPORT(expand_rows);

void suppress_band(const Job<std::uint8_t>& job, const Thresholds& thresholds, Band band,
                   BitRows bits, RowScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(suppress_8)(job, thresholds, band, bits, scratch);
}

void suppress_band(const Job<std::uint16_t>& job, const Thresholds& thresholds, Band band,
                   BitRows bits, RowScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(suppress_16)(job, thresholds, band, bits, scratch);
}

void expand_band(BitRows bits, Band band, ImageView<std::uint8_t> edges) {
  HWY_DYNAMIC_DISPATCH(expand_rows)(bits, band, edges);
}

}  // namespace voxpix::edge::detail
#endif
