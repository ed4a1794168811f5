#include "cpu/edge/blur.hpp"

#include "edge/blur.hpp"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/edge/blur.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, which the compiler vectorises for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace voxpix::edge::detail::HWY_NAMESPACE {

/// Down the columns first, into a row of sums with a mirrored border, and then along that.
template <class Blur, class Pixel>
void blur_row(ImageView<const Pixel> image, int y, Channel<Pixel>* HWY_RESTRICT to, void* scratch) {
  using Sum = std::conditional_t<8 * sizeof *to + Blur::kBits <= 16, std::uint16_t, std::uint32_t>;
  constexpr int kStep = kChannels<Pixel>;
  constexpr int kRadius = Blur::kRadius;
  const int count = image.width * kStep;
  const Channel<Pixel>* rows[2 * kRadius + 1];
  for (int tap = 0; tap <= 2 * kRadius; ++tap) {
    rows[tap] = channels_of(image.row(mirrored(y + tap - kRadius, image.height)));
  }
  Sum* HWY_RESTRICT sums = static_cast<Sum*>(scratch) + kWordBits;
  for (int at = 0; at < count; ++at) {
    sums[at] = Blur::sum([&](int tap) HWY_ATTR { return rows[tap][at]; });
  }
  for (int beyond = 1; beyond <= kRadius; ++beyond) {
    for (const int x : {-beyond, image.width - 1 + beyond}) {
      std::copy_n(sums + kStep * mirrored(x, image.width), kStep, sums + kStep * x);
    }
  }
  for (int at = 0; at < count; ++at) {
    const auto along = [&](int tap) HWY_ATTR { return sums[at + (tap - kRadius) * kStep]; };
    to[at] = Blur::rounded(static_cast<Sum>(Blur::sum(along)));
  }
}

template <class Pixel>
void blur_if_given(const AnyJob& any, int size, Band band, ImageView<std::byte> blurred,
                   RowScratch& scratch) {
  const auto* job = std::get_if<Job<Pixel>>(&any);
  if (job == nullptr) return;
  const auto blur = size == 3   ? blur_row<Blur<3>, Pixel>
                    : size == 5 ? blur_row<Blur<5>, Pixel>
                                : blur_row<Blur<7>, Pixel>;
  for (int y = band.top; y < band.bottom; ++y) {
    blur(job->image.frame(band.frame), y,
         reinterpret_cast<Channel<Pixel>*>(blurred.row(y, band.frame)), scratch.data());
  }
}

void blur_rows(const AnyJob& job, int size, Band band, ImageView<std::byte> blurred,
               RowScratch& scratch) {
  blur_if_given<std::uint8_t>(job, size, band, blurred, scratch);
  blur_if_given<std::uint16_t>(job, size, band, blurred, scratch);
  blur_if_given<Colour<std::uint8_t>>(job, size, band, blurred, scratch);
  blur_if_given<Colour<std::uint16_t>>(job, size, band, blurred, scratch);
}

}  // namespace voxpix::edge::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::edge::detail {

HWY_EXPORT(blur_rows);

void blur_band(const AnyJob& job, int size, Band band, ImageView<std::byte> blurred,
               RowScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(blur_rows)(job, size, band, blurred, scratch);
}

}  // namespace voxpix::edge::detail
#endif
