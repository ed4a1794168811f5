// The shared math is always inlined, so no vector is ever passed by the ABI that GCC warns of.
#pragma GCC diagnostic ignored "-Wpsabi"

#include "cpu/ndt/score_chunk.hpp"

#include <algorithm>
#include <cstring>

// The shared math uses the compiler's vector types, whose size must be fixed.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/ndt/score_chunk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace voxpix::ndt::detail::HWY_NAMESPACE {
namespace {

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

/// The chunk after the motion, with each point's range of the map's neighbour list.
struct alignas(64) Placed {
  Vector3<Wide> arms[Chunk::kCapacity / kLanes];
  std::int32_t first[Chunk::kCapacity];
  std::int32_t count[Chunk::kCapacity];
};

HWY_INLINE void place(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                      const Level& level, Placed& placed) {
  const Rotation<float> scalar = motion.rotation();
  const Rotation<Wide> rotation{
      {broadcast(scalar.rows[0]), broadcast(scalar.rows[1]), broadcast(scalar.rows[2])}};
  HWY_ALIGN std::int32_t cells[3][Chunk::kCapacity];
  const auto store_cell = [&](Wide coordinate, std::int32_t* to) HWY_ATTR {
    // No voxel lists a neighbour at the bias itself, so points out of reach find nothing.
    const Floats cell = Floor(narrow(coordinate * level.inverse_size));
    const auto reachable = Le(Abs(cell), Set(kFloats, kCellReach));
    Store(ConvertTo(kInts, IfThenElse(reachable, cell, Set(kFloats, -kCellBias))), kInts, to);
  };
  for (int at = 0; at < chunk.size; at += kLanes) {
    const Vector3<Wide> point{wide(Load(kFloats, chunk.x + at)), wide(Load(kFloats, chunk.y + at)),
                              wide(Load(kFloats, chunk.z + at))};
    placed.arms[at / kLanes] = rotation * point;
    const Vector3<Wide> moved = placed.arms[at / kLanes] + broadcast(motion.position);
    store_cell(moved.x, cells[0] + at);
    store_cell(moved.y, cells[1] + at);
    store_cell(moved.z, cells[2] + at);
  }
  for (int at = 0; at < voxpix::detail::round_up(chunk.size, kLanes); ++at) {
    LevelMap::Range range{};
    if (at < chunk.size) {
      range = map.ranges.find(key_offset(cells[0][at], cells[1][at], cells[2][at]) +
                              key_offset(kCellBias, kCellBias, kCellBias));
    }
    placed.first[at] = range.first;
    placed.count[at] = __builtin_popcount(range.directions);
  }
}

}  // namespace

Linearisation<float> score_vectors(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                                   const Level& level, bool within_radius) {
  Placed placed;
  place(chunk, motion, map, level, placed);
  const auto* fields = reinterpret_cast<const float*>(map.voxels.data());
  const Floats reach = Set(kFloats, level.size * level.size);
  Linearisation<Wide> sums{};
  for (int at = 0; at < chunk.size; at += kLanes) {
    const Ints first = Load(kInts, placed.first + at);
    const Ints count = Load(kInts, placed.count + at);
    // A point with no neighbour may be far enough out to overflow, so it is moved to the rotation
    // centre.
    const auto has_any = RebindMask(kFloats, Gt(count, Zero(kInts)));
    const auto near = [&](Wide value)
                          HWY_ATTR { return wide(IfThenElseZero(has_any, narrow(value))); };
    const Vector3<Wide>& far_arm = placed.arms[at / kLanes];
    const Vector3<Wide> arm{near(far_arm.x), near(far_arm.y), near(far_arm.z)};
    const Vector3<Wide> moved = arm + broadcast(motion.position);
    PointTerms<Wide> terms;
    auto matched = FirstN(kFloats, 0);
    for (int next = 0;; ++next) {
      const auto present = Gt(count, Set(kInts, next));
      if (AllFalse(kInts, present)) break;
      const Ints entry = IfThenElseZero(present, Add(first, Set(kInts, next)));
      const Ints voxel = Mul(GatherIndex(kInts, map.neighbours.data(), entry),
                             Set(kInts, sizeof(Voxel) / sizeof(float)));
      const auto field = [&](int index)
                             HWY_ATTR { return wide(GatherIndex(kFloats, fields + index, voxel)); };
      const Symmetric3<Wide> precision{field(3), field(4), field(5), field(6), field(7), field(8)};
      const Residual<Wide> residual(moved, {field(0), field(1), field(2)}, precision);
      auto counted = RebindMask(kFloats, present);
      if (within_radius)
        counted = And(counted, Lt(narrow(dot(residual.offset, residual.offset)), reach));
      matched = Or(matched, counted);
      terms.add(wide(IfThenElseZero(counted, weight_of(narrow(residual.distance)))), residual,
                precision);
    }
    add_point(sums, terms, arm);
    sums[kMatched] += wide(IfThenElseZero(matched, Set(kFloats, 1)));
  }
  Linearisation<float> totals{};
  for (int sum = 0; sum < kSumCount; ++sum)
    totals[sum] = GetLane(SumOfLanes(kFloats, narrow(sums[sum])));
  return totals;
}

}  // namespace voxpix::ndt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::ndt::detail {

HWY_EXPORT(score_vectors);

Linearisation<float> score_chunk(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                                 const Level& level, bool within_radius) {
  return HWY_DYNAMIC_DISPATCH(score_vectors)(chunk, motion, map, level, within_radius);
}

}  // namespace voxpix::ndt::detail
#endif
