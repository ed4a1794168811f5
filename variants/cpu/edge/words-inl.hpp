// The SIMD work on 64 pixels of a row. Highway compiles this once for each instruction set.
#if defined(VOXPIX_EDGE_WORDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXPIX_EDGE_WORDS_INL
#undef VOXPIX_EDGE_WORDS_INL
#else
#define VOXPIX_EDGE_WORDS_INL
#endif

#include <cstring>

#include <hwy/highway.h>

#include "cpu/edge/rows.hpp"
#include "edge/gradient.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxpix::edge::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kWordBits>;

/// The same column of three rows.
template <class T>
struct Rows {
  T* above;
  T* level;
  T* below;

  Rows operator+(int x) const { return {above + x, level + x, below + x}; }
  void roll() { *this = {level, below, above}; }
};

/// Directions are kept in lanes no wider than the magnitude's, and at most one promotion from it.
template <class Lane>
using DirectionLane = std::conditional_t<sizeof(Lane) == 8, std::int32_t, std::int16_t>;

template <class D>
HWY_INLINE auto set_direction(D d, Direction direction) {
  return hn::Set(d, static_cast<int>(direction));
}

/// |gy| 2^15 < |gx| kTan22 is |gy| <= that quotient's floor, since it divides evenly only for
/// gx = 0. There the choice is right too, or the magnitude is 0.
template <class D, class V>
HWY_INLINE V direction_of(D d, V gx, V gy) {
  const V run = hn::Abs(gx);
  const V rise = hn::Abs(gy);
  const V shallow = hn::MulHigh(run, hn::Set(d, 2 * kTan22));
  const V diagonal =
      hn::IfThenElse(hn::Lt(hn::Xor(gx, gy), hn::Zero(d)), set_direction(d, Direction::rising),
                     set_direction(d, Direction::falling));
  const V steeper = hn::IfThenElse(hn::Gt(rise, shallow + run + run),
                                   set_direction(d, Direction::vertical), diagonal);
  return hn::IfThenElseZero(hn::Gt(rise, shallow), steeper);
}

/// L1 magnitudes fit the gradients' own 16-bit lanes.
template <class D, class V>
HWY_INLINE void store_magnitudes(D d, V gx, V gy, std::int16_t* magnitudes) {
  hn::StoreU(hn::Abs(gx) + hn::Abs(gy), d, magnitudes);
}

/// For L2, one multiply-add of each interleaved pair with itself.
template <class D, class V>
HWY_INLINE void store_magnitudes([[maybe_unused]] D d, V gx, V gy, std::int32_t* magnitudes) {
#if HWY_TARGET == HWY_SCALAR  // one lane holds no pair
  *magnitudes = Gradient<std::uint8_t>{hn::GetLane(gx), hn::GetLane(gy)}.magnitude(Norm::l2);
#else
  const hn::Repartition<std::int32_t, D> wide;
  HWY_ALIGN std::int16_t pairs[2 * kWordBits];
  hn::StoreInterleaved2(gx, gy, d, pairs);
  for (std::size_t half = 0; half < 2; ++half) {
    const V pair = hn::Load(d, pairs + half * hn::Lanes(d));
    auto rest = hn::Zero(wide);
    const auto sums = hn::ReorderWidenMulAccumulate(wide, pair, pair, hn::Zero(wide), rest);
    hn::StoreU(hn::RearrangeToOddPlusEven(sums, rest), wide, magnitudes + half * hn::Lanes(wide));
  }
#endif
}

template <class Lane>
HWY_INLINE void find_gradients(Rows<std::uint8_t> pixels, Norm, Lane* magnitudes,
                               std::int16_t* directions) {
  const Tag<std::int16_t> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  for (std::size_t x = 0; x < kWordBits; x += hn::Lanes(d)) {
    const auto at = [&](const std::uint8_t* row)
                        HWY_ATTR { return hn::PromoteTo(d, hn::LoadU(bytes, row + x)); };
    const auto falling = at(pixels.below + 1) - at(pixels.above - 1);
    const auto rising = at(pixels.above + 1) - at(pixels.below - 1);
    const auto across = at(pixels.level + 1) - at(pixels.level - 1);
    const auto down = at(pixels.below) - at(pixels.above);
    const auto gx = falling + rising + across + across;
    const auto gy = falling - rising + down + down;
    store_magnitudes(d, gx, gy, magnitudes + x);
    hn::StoreU(direction_of(d, gx, gy), d, directions + x);
  }
}

/// 16-bit pixels need 64-bit products, which Highway lacks, so this loop is left to the compiler.
HWY_INLINE void find_gradients(Rows<std::uint16_t> pixels, Norm norm,
                               std::int64_t* HWY_RESTRICT magnitudes,
                               std::int32_t* HWY_RESTRICT directions) {
  for (int x = 0; x < kWordBits; ++x) {
    const auto gradient = sobel<std::uint16_t>([&](int dx, int dy) {
      return (dy < 0 ? pixels.above : dy > 0 ? pixels.below : pixels.level)[x + dx];
    });
    magnitudes[x] = gradient.magnitude(norm);
    directions[x] = static_cast<int>(gradient.direction());
  }
}

/// Takes another channel's gradients where they are stronger.
template <class Channel, class Lane>
HWY_INLINE void keep_stronger(Rows<Channel> pixels, Norm norm, Lane* HWY_RESTRICT magnitudes,
                              DirectionLane<Lane>* HWY_RESTRICT directions) {
  HWY_ALIGN Lane other_magnitudes[kWordBits];
  HWY_ALIGN DirectionLane<Lane> other_directions[kWordBits];
  find_gradients(pixels, norm, other_magnitudes, other_directions);
  for (int x = 0; x < kWordBits; ++x) {
    const DirectionLane<Lane> takes = other_magnitudes[x] > magnitudes[x] ? -1 : 0;
    directions[x] ^= (directions[x] ^ other_directions[x]) & takes;
    magnitudes[x] = std::max(magnitudes[x], other_magnitudes[x]);
  }
}

template <class T>
HWY_INLINE void split_channels(const T* HWY_RESTRICT row, int width, T* HWY_RESTRICT first,
                               T* HWY_RESTRICT second, T* HWY_RESTRICT third) {
  for (int x = 0; x < width; ++x, row += 3) {
    first[x] = row[0];
    second[x] = row[1];
    third[x] = row[2];
  }
}

/// The bits of `test(d, x)` for all 64 pixels.
template <class Lane, class Test>
HWY_INLINE Word word_of(Test test) {
  const Tag<Lane> d;
  Word word = 0;
  VOXPIX_UNROLL
  for (std::size_t x = 0; x < kWordBits; x += hn::Lanes(d)) {
    Word bits = 0;
    hn::StoreMaskBits(d, test(d, x), reinterpret_cast<std::uint8_t*>(&bits));
    word |= bits << x;
  }
  return word;
}

template <class Lane>
HWY_INLINE Word exceeding(const Lane* magnitudes, Lane threshold) {
  return word_of<Lane>([&](auto d, std::size_t x) HWY_ATTR {
    return hn::Gt(hn::LoadU(d, magnitudes + x), hn::Set(d, threshold));
  });
}

template <class D, class Narrow>
HWY_INLINE auto load_widened(D d, const Narrow* values) {
  if constexpr (std::is_same_v<Narrow, hn::TFromD<D>>) {
    return hn::LoadU(d, values);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Narrow, D>(), values));
  }
}

/// Non-maximum suppression. A neighbour that loses ties counts for one less.
template <class Lane>
HWY_INLINE Word maxima(Rows<Lane> m, const DirectionLane<Lane>* directions) {
  return word_of<Lane>([&](auto d, std::size_t x) HWY_ATTR {
    const auto at = [&](const Lane* row) HWY_ATTR { return hn::LoadU(d, row + x); };
    const auto direction = load_widened(d, directions + x);
    const auto one = hn::Set(d, 1);
    auto bar = hn::Max(at(m.level - 1), at(m.level + 1) - one);
    const auto unless = [&](Direction other, auto first, auto second) HWY_ATTR {
      bar = hn::IfThenElse(hn::Eq(direction, set_direction(d, other)), hn::Max(first, second), bar);
    };
    unless(Direction::vertical, at(m.above), at(m.below) - one);
    unless(Direction::falling, at(m.above - 1), at(m.below + 1));
    unless(Direction::rising, at(m.above + 1), at(m.below - 1));
    return hn::Gt(at(m.level), bar);
  });
}

/// Writes the first `count` bits, or all 64, as bytes.
HWY_INLINE void expand(Word word, std::uint8_t* bytes, int count) {
  const Tag<std::uint8_t> d;
  std::uint8_t last[kWordBits];
  std::uint8_t* target = count < kWordBits ? last : bytes;
  for (std::size_t x = 0; x < kWordBits; x += hn::Lanes(d)) {
    const Word bits = word >> x;
    const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
    hn::StoreU(hn::VecFromMask(d, mask), d, target + x);
  }
  if (count < kWordBits) std::memcpy(bytes, last, count);
}

}  // namespace voxpix::edge::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
