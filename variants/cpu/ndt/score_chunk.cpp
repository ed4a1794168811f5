// The shared math is always inlined, so no vector is ever passed by the ABI that GCC warns of.
#pragma GCC diagnostic ignored "-Wpsabi"

#include "cpu/ndt/score_chunk.hpp"

// The shared math uses the compiler's vector types, whose size must be fixed.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/ndt/score_chunk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/ndt/wide-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxpix::ndt::detail::HWY_NAMESPACE {
namespace {

/// The chunk after the motion, with each point's range of the map's neighbour list.
struct alignas(64) Placed {
  Vector3<Wide> arms[Chunk::kCapacity / kLanes];
  std::int32_t first[Chunk::kCapacity];
  std::int32_t count[Chunk::kCapacity];
};

/// With `own_only` a point gets at most its own cell's voxel.
HWY_INLINE void place(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                      const Level& level, bool own_only, Placed& placed) {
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
    const bool has_own = (range.directions >> map.own_direction() & 1) != 0;
    placed.first[at] = own_only && has_own ? range.place_of(map.own_direction()) : range.first;
    placed.count[at] = own_only ? has_own : __builtin_popcount(range.directions);
  }
}

/// A point with no neighbour may be far enough out to overflow, so it moves to the rotation centre.
HWY_INLINE Vector3<Wide> arms_at(const Placed& placed, int at) {
  const auto has_any = RebindMask(kFloats, Gt(Load(kInts, placed.count + at), Zero(kInts)));
  const auto near = [&](Wide value)
                        HWY_ATTR { return wide(IfThenElseZero(has_any, narrow(value))); };
  const Vector3<Wide>& arm = placed.arms[at / kLanes];
  return {near(arm.x), near(arm.y), near(arm.z)};
}

/// Past a lane's count, its list still names some voxel.
HWY_INLINE Fields neighbours_at(const Placed& placed, int at, int next, const LevelMap& map) {
  const float* voxels[kLanes];
  VOXPIX_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) {
    voxels[lane] = &map.voxels[map.neighbours[placed.first[at + lane] + next]].mean.x;
  }
  return load_fields(voxels);
}

}  // namespace

Linearisation<float> score_vectors(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                                   const Level& level, bool within_radius) {
  Placed placed;
  place(chunk, motion, map, level, false, placed);
  const Floats reach = Set(kFloats, level.size * level.size);
  Linearisation<Wide> sums{};
  for (int at = 0; at < chunk.size; at += kLanes) {
    const Ints count = Load(kInts, placed.count + at);
    const Vector3<Wide> arm = arms_at(placed, at);
    const Vector3<Wide> moved = arm + broadcast(motion.position);
    PointTerms<Wide> terms;
    auto matched = FirstN(kFloats, 0);
    for (int next = 0;; ++next) {
      const auto present = Gt(count, Set(kInts, next));
      if (AllFalse(kInts, present)) break;
      const Fields fields = neighbours_at(placed, at, next, map);
      const auto field = [&](int index) HWY_ATTR { return wide(fields.at[index]); };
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
  return sum_of_lanes(sums);
}

PlaneSums<float> check_vectors(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                               const Level& level) {
  Placed placed;
  place(chunk, motion, map, level, true, placed);
  PlaneSums<Wide> sums{};
  for (int at = 0; at < chunk.size; at += kLanes) {
    const auto present = Gt(Load(kInts, placed.count + at), Zero(kInts));
    if (AllFalse(kInts, present)) continue;
    const Fields fields = neighbours_at(placed, at, 0, map);
    // A plane of zeros adds nothing.
    const auto half = [&](int index, bool is_signed) HWY_ATTR {
      const Ints word = IfThenElseZero(present, BitCast(kInts, fields.at[9 + index / 2]));
      const Ints value = hn::ShiftRight<16>(index % 2 == 0 ? hn::ShiftLeft<16>(word) : word);
      return wide(ConvertTo(kFloats, is_signed ? value : And(value, Set(kInts, 0xffff))));
    };
    const WidePlane<Wide> plane{{half(0, true), half(1, true), half(2, true)},
                                half(3, false),
                                half(4, false),
                                half(5, false)};
    add_to_planes(sums, {wide(fields.at[0]), wide(fields.at[1]), wide(fields.at[2])}, plane, level,
                  broadcast(motion.position), arms_at(placed, at),
                  [](Wide& squared) HWY_ATTR { squared = wide(weight_of(narrow(squared))); });
  }
  return {sum_of_lanes(sums.fit), sum_of_lanes(sums.facing)};
}

}  // namespace voxpix::ndt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::ndt::detail {

HWY_EXPORT(score_vectors);
HWY_EXPORT(check_vectors);

Linearisation<float> score_chunk(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                                 const Level& level, bool within_radius) {
  return HWY_DYNAMIC_DISPATCH(score_vectors)(chunk, motion, map, level, within_radius);
}

PlaneSums<float> check_chunk(const Chunk& chunk, const Motion& motion, const LevelMap& map,
                             const Level& level) {
  return HWY_DYNAMIC_DISPATCH(check_vectors)(chunk, motion, map, level);
}

}  // namespace voxpix::ndt::detail
#endif
