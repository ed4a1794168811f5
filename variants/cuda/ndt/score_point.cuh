#pragma once

#include <cuda_runtime.h>

#include "cuda/ndt/map_view.hpp"
#include "ndt/planes.hpp"

namespace voxpix::ndt::detail {

/// Reads the map with plain loads, through the read-only cache.
struct PlainLoads {
  __device__ __forceinline__ static uint4 slot(const MapView& map, std::uint32_t index) {
    return __ldg(reinterpret_cast<const uint4*>(map.slots + index));
  }
  __device__ __forceinline__ static float4 voxel(const MapView& map, unsigned index, int part) {
    return __ldg(reinterpret_cast<const float4*>(map.voxels + index) + part);
  }
};

/// Whether a slot holds another cell than `wanted`, so that the search must go on.
__device__ __forceinline__ bool collides(const uint4& slot, CellKey wanted) {
  const CellKey found = CellKey{slot.y} << 32 | slot.x;
  return found != wanted && found != kNoCell;
}

/// Cells `kFirst` to `kFirst + kCount` of a rule that searches `kCells`. All first probes, and then
/// all voxels, are in flight together: a point waits for two round trips, not two for each cell.
template <class Loads, int kCells, int kFirst, int kCount>
__device__ __forceinline__ void add_neighbours(const Loads& loads, const MapView& map, int level,
                                               float size, const Float3& point, CellKey key,
                                               PointTerms<float>& terms, bool& matched) {
  const TableLayout& table = map.table;
  constexpr CellKey kOrigin = key_offset(kCellBias, kCellBias, kCellBias);
  const std::uint32_t from_origin = table.place_of(key) - table.place_of(kOrigin);
  uint4 slots[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    const std::uint32_t place = table.place_of(kOrigin + neighbour_offset(kCells, kFirst + i));
    slots[i] = loads.slot(map, table.first_slot(level, place + from_origin));
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    const CellKey wanted = key + neighbour_offset(kCells, kFirst + i);
    if (!collides(slots[i], wanted)) continue;
    std::uint32_t at = map.first_slot(level, wanted);  // again, which is rare and frees a register
    do {
      at = table.next_slot(at);
      slots[i] = loads.slot(map, at);
    } while (collides(slots[i], wanted));
  }
#pragma unroll
  for (const uint4& slot : slots) {
    const float4 a = loads.voxel(map, slot.w, 0);
    const float4 b = loads.voxel(map, slot.w, 1);
    const Symmetric3<float> precision{a.w, b.x, b.y, b.z, b.w, loads.voxel(map, slot.w, 2).x};
    const Residual<float> residual(point, {a.x, a.y, a.z}, precision);
    const bool counts =
        slot.w != kNoVoxel && (kCells != 27 || dot(residual.offset, residual.offset) < size * size);
    matched |= counts;
    terms.add(counts ? __expf(-0.5F * residual.distance) : 0, residual, precision);
  }
}

/// Adds the point at `position + arm`.
template <class Loads, int kCells>
__device__ __forceinline__ void score_point(const Loads& loads, const MapView& map, int level,
                                            const Level& constants, const Float3& position,
                                            const Float3& arm, Linearisation<float>& sums) {
  const Float3 point = position + arm;
  const CellKey key = key_of(cell_of(point, constants));
  if (key == kNoCell) return;
  PointTerms<float> terms;
  bool matched = false;
  const float size = constants.size;
  if constexpr (kCells == 27) {
    add_neighbours<Loads, kCells, 0, 9>(loads, map, level, size, point, key, terms, matched);
    add_neighbours<Loads, kCells, 9, 9>(loads, map, level, size, point, key, terms, matched);
    add_neighbours<Loads, kCells, 18, 9>(loads, map, level, size, point, key, terms, matched);
  } else {
    add_neighbours<Loads, kCells, 0, kCells>(loads, map, level, size, point, key, terms, matched);
  }
  add_point(sums, terms, arm);
  sums[kMatched] += matched ? 1 : 0;
}

/// Adds the point at `position + arm`, if its own cell is a voxel.
template <class Loads>
__device__ __forceinline__ void check_point(const Loads& loads, const MapView& map, int level,
                                            const Level& constants, const Float3& position,
                                            const Float3& arm, PlaneSums<float>& sums) {
  const CellKey key = key_of(cell_of(position + arm, constants));
  if (key == kNoCell) return;
  uint4 slot;
  for (std::uint32_t at = map.first_slot(level, key);; at = map.table.next_slot(at)) {
    slot = loads.slot(map, at);
    if (!collides(slot, key)) break;
  }
  if (slot.w == kNoVoxel) return;
  const float4 first = loads.voxel(map, slot.w, 0);
  const float4 last = loads.voxel(map, slot.w, 2);
  const float packed[] = {last.y, last.z, last.w};
  Plane plane;
  memcpy(&plane, packed, sizeof plane);
  add_to_planes(sums, {first.x, first.y, first.z}, plane, constants, position, arm);
}

}  // namespace voxpix::ndt::detail
