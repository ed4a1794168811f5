#include "cpu/add/shift_points.hpp"

#include <cstdint>

#include "add/shift.hpp"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/add/shift_points.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace voxpix::add::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMaxLanes = 16;
constexpr std::size_t kMaxStride = 12;     // in words; past it most lanes would idle
constexpr std::size_t kWordsAhead = 1024;  // the hardware's own prefetch stops at each page

void shift_words(float* words, std::size_t count, std::size_t stride,
                 const Parameters& parameters) {
  const hn::CappedTag<float, kMaxLanes> tag;
  const std::size_t lanes = hn::Lanes(tag);
  // The offsets for a vector that starts at any place in a point are a slice of this.
  float pattern[kMaxStride + kMaxLanes];
  for (std::size_t at = 0; at < stride + lanes; ++at)
    pattern[at] = offset_at(parameters, at % stride);

  std::size_t at = 0;
  const auto shift_one = [&] {
    if (at % stride < 3) words[at] = shifted(words[at], pattern[at % stride]);
  };
  for (; at < count && reinterpret_cast<std::uintptr_t>(words + at) % (4 * lanes) != 0; ++at) {
    shift_one();
  }
  const std::size_t advance = lanes % stride;
  for (std::size_t place = at % stride; at + lanes <= count; at += lanes) {
    hwy::Prefetch(words + at + kWordsAhead);
    const auto old = hn::Load(tag, words + at);
    const auto offset = hn::LoadU(tag, pattern + place);
    // Another field may be a colour or a label, whose bits must not enter any arithmetic.
    const auto sum = hn::Add(hn::IfThenZeroElse(hn::IsNaN(offset), old), offset);
    hn::Store(hn::IfThenElse(hn::IsNaN(sum), old, sum), tag, words + at);
    place += advance;
    place -= place >= stride ? stride : 0;
  }
  for (; at < count; ++at) shift_one();
}

void shift_points(MutablePointView points, const Parameters& parameters) {
  const std::size_t stride = points.stride / sizeof(float);
  if (stride <= kMaxStride) {
    return shift_words(points.data, points.extent_bytes() / sizeof(float), stride, parameters);
  }
  for (std::size_t index = 0; index < points.size; ++index) shift_point(points[index], parameters);
}

}  // namespace voxpix::add::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::add::detail {

HWY_EXPORT(shift_points);

void shift_points(MutablePointView points, const Parameters& parameters) {
  HWY_DYNAMIC_DISPATCH(shift_points)(points, parameters);
}

}  // namespace voxpix::add::detail
#endif
