#pragma once

#include "cuda/ndt/lane_math.cuh"
#include "ndt/placement.hpp"
#include "ndt/planes.hpp"
#include "port/toolkit.hpp"

// One plain kernel for each stage, with a thread for each point or cell.
namespace voxpix::ndt::detail::plain {

/// An entry of a hash table. All zero is empty.
struct Cell {
  CellKey key;
  unsigned points;
  Moments moments;
};

struct Tallies {
  unsigned dropped;
  unsigned voxels;
};

/// The sums of one evaluation, with the count of unusable points at kDroppedLow.
using Totals = Linearisation<double>;

__global__ void add_to_cells(PointView target, Levels levels, int level, Cell* cells, int cell_bits,
                             Tallies* tallies) {
  if (thread_index() >= target.size) return;
  Float3 point = load_point(target[thread_index()]);
  if (!Placement{}.place(point, levels)) {
    atomicAdd(&tallies->dropped, 1);
    return;
  }
  const Float3 position = cell_of(point, levels.at[level]);
  const CellKey key = key_of(position);
  std::size_t at = hash_of(key) >> (64 - cell_bits);
  for (;; at = (at + 1) & ((std::size_t{1} << cell_bits) - 1)) {
    const CellKey found = atomicCAS(&cells[at].key, kNoCell, key);
    if (found == kNoCell || found == key) break;
  }
  atomicAdd(&cells[at].points, 1);
  const Moments moments = moments_of(point, position, levels.at[level]);
  auto* totals = reinterpret_cast<unsigned long long*>(cells[at].moments.sums);
  for (int i = 0; i < Moments::kCount; ++i) atomicAdd(totals + i, moments.sums[i]);
}

__global__ void fit_cells(const Cell* cells, std::size_t count, Level level, Voxel* voxels,
                          float4* means, Tallies* tallies) {
  if (thread_index() >= count) return;
  const Cell& cell = cells[thread_index()];
  Voxel voxel;
  if (cell.points < level.min_points) return;
  if (!fit_voxel(cell.moments, cell.points, cell.key, level, voxel)) return;
  const unsigned index = atomicAdd(&tallies->voxels, 1);
  voxels[index] = voxel;
  means[index] = {voxel.mean.x, voxel.mean.y, voxel.mean.z, 1};
}

__global__ void find_rotation_centre(PointView source, RotationCentre* centre) {
  const RotationCentre found = find_rotation_centre_by_warp(source);
  if (threadIdx.x == 0) *centre = found;
}

/// An unusable point is sent out of every voxel's reach, since a search cannot take a NaN.
__global__ void move_points(PointView source, Sample sample, Float3 centre, Motion motion,
                            float4* moved) {
  if (thread_index() >= sample.size) return;
  const Float3 point = load_point(source[sample[thread_index()]]);
  const Float3 to = motion.position + motion.rotation() * (point - centre);
  moved[thread_index()] = is_usable(point) ? float4{to.x, to.y, to.z, 1} : float4{1e15F, 0, 0, 0};
}

/// `found.counts` is null if the level has no voxel.
// These two need so many registers that the largest block would not launch without a bound.
__global__ void __launch_bounds__(1024)
    score_points(const float4* moved, unsigned count, Float3 position, const Voxel* voxels,
                 port::RadiusSearch::Results found, Totals* totals) {
  Linearisation<float> sums{};
  if (const std::size_t index = thread_index(); index < count) {
    const Float3 point{moved[index].x, moved[index].y, moved[index].z};
    const int neighbours = found.counts != nullptr ? found.counts[index] : 0;
    PointTerms<float> terms;
    for (int i = 0; i < neighbours; ++i) {
      const Voxel voxel = voxels[found.indices[index * port::RadiusSearch::kMaxResults + i]];
      const Residual<float> residual(point, voxel.mean, voxel.precision);
      terms.add(expf(-0.5F * residual.distance), residual, voxel.precision);
    }
    if (neighbours > 0) add_point(sums, terms, point - position);
    sums[kMatched] = neighbours > 0 ? 1 : 0;
    sums[kDroppedLow] = 1 - moved[index].w;
  }
  atomicAdd(&(*totals)[lane_index()], sum_over_warp(sums).mine);
}

/// A point's own voxel is the neighbour whose mean is in its cell.
__global__ void __launch_bounds__(1024)
    check_points(const float4* moved, unsigned count, Float3 position, Level level,
                 const Voxel* voxels, port::RadiusSearch::Results found,
                 PlaneSums<double>* totals) {
  PlaneSums<float> sums{};
  if (const std::size_t index = thread_index(); index < count) {
    const Float3 point{moved[index].x, moved[index].y, moved[index].z};
    for (int i = 0; i < found.counts[index]; ++i) {
      const Voxel& voxel = voxels[found.indices[index * port::RadiusSearch::kMaxResults + i]];
      if (key_of(cell_of(voxel.mean, level)) != key_of(cell_of(point, level))) continue;
      add_to_planes(sums, voxel.mean, voxel.plane, level, position, point - position);
    }
  }
  atomicAdd(&totals->fit[lane_index()], sum_over_warp(sums.fit).mine);
  atomicAdd(&totals->facing[lane_index()], sum_over_warp(sums.facing).mine);
}

}  // namespace voxpix::ndt::detail::plain
