// Vectors for NDT's shared math, compiled once for each instruction set.
#if defined(VOXPIX_NDT_WIDE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VOXPIX_NDT_WIDE_INL
#undef VOXPIX_NDT_WIDE_INL
#else
#define VOXPIX_NDT_WIDE_INL
#endif

#include <cstring>

#include <hwy/highway.h>

#include "ndt/score.hpp"
#include "ndt/voxel.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxpix::ndt::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<std::int32_t> kInts;
constexpr int kLanes = HWY_LANES(float);

using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
// NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
typedef float Wide __attribute__((vector_size(kLanes * sizeof(float))));

template <class To, class From>
HWY_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

HWY_INLINE Wide wide(Floats value) { return same_bits<Wide>(value); }
HWY_INLINE Floats narrow(Wide value) { return same_bits<Floats>(value); }

HWY_INLINE Vector3<Wide> broadcast(const Float3& a) {
  return {wide(Set(kFloats, a.x)), wide(Set(kFloats, a.y)), wide(Set(kFloats, a.z))};
}

/// exp(-distance / 2) to 3 parts in 10^6, and zero where that is below 2^-60. The cut-off keeps
/// the products that follow clear of denormal numbers, which are slow.
HWY_INLINE Floats weight_of(Floats distance) {
  constexpr float kLowestExponent = -60;
  const Floats exponent = Mul(distance, Set(kFloats, -0.72134752F));
  const Floats clamped = Max(exponent, Set(kFloats, kLowestExponent));
  const Floats whole = Round(clamped);
  const Floats fraction = Sub(clamped, whole);
  Floats power = Set(kFloats, 1.3333558e-3F);  // Taylor's series of 2^fraction
  for (const float term : {9.6181291e-3F, 5.5504109e-2F, 2.4022651e-1F, 6.9314718e-1F, 1.0F}) {
    power = MulAdd(power, fraction, Set(kFloats, term));
  }
  const Ints scaled = Add(BitCast(kInts, power), hn::ShiftLeft<23>(ConvertTo(kInts, whole)));
  return IfThenElseZero(Gt(exponent, Set(kFloats, kLowestExponent)), BitCast(kFloats, scaled));
}

/// The words of a voxel for each lane. The compiler drops the loads of those that go unused.
/// Make it with braces: an implicit constructor would lack the instruction set's attribute.
struct Fields {
  static constexpr int kCount = sizeof(Voxel) / sizeof(float);

  Floats at[kCount];
};

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Fields load_fields(const float* const* voxels) {
  Fields fields{};
  std::memcpy(static_cast<void*>(&fields), voxels[0], sizeof fields);
  return fields;
}
#else
/// Four floats from `offset` of every fourth voxel.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_quads(Tag tag, const float* const* voxels, int offset) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return Load(tag, voxels[0] + offset);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_quads(half, voxels + hn::MaxLanes(half), offset),
                   load_quads(half, voxels, offset));
  }
}

/// Whole loads and 4 by 4 transposes, which take a fraction of the time of gathers.
HWY_INLINE Fields load_fields(const float* const* voxels) {
  constexpr hn::Repartition<std::uint64_t, decltype(kFloats)> kPairs;
  Fields fields{};
  VOXPIX_UNROLL
  for (int first = 0; first < Fields::kCount; first += 4) {
    const auto row = [&](int lane) HWY_ATTR { return load_quads(kFloats, voxels + lane, first); };
    const auto low_01 = BitCast(kPairs, InterleaveLower(kFloats, row(0), row(1)));
    const auto low_23 = BitCast(kPairs, InterleaveLower(kFloats, row(2), row(3)));
    fields.at[first] = BitCast(kFloats, InterleaveLower(kPairs, low_01, low_23));
    const auto high_01 = BitCast(kPairs, InterleaveUpper(kFloats, row(0), row(1)));
    const auto high_23 = BitCast(kPairs, InterleaveUpper(kFloats, row(2), row(3)));
    fields.at[first + 1] = BitCast(kFloats, InterleaveUpper(kPairs, low_01, low_23));
    fields.at[first + 2] = BitCast(kFloats, InterleaveLower(kPairs, high_01, high_23));
    fields.at[first + 3] = BitCast(kFloats, InterleaveUpper(kPairs, high_01, high_23));
  }
  return fields;
}
#endif

HWY_INLINE Linearisation<float> sum_of_lanes(const Linearisation<Wide>& sums) {
  Linearisation<float> totals{};
  for (int sum = 0; sum < kSumCount; ++sum) {
    totals[sum] = GetLane(SumOfLanes(kFloats, narrow(sums[sum])));
  }
  return totals;
}

}  // namespace voxpix::ndt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
