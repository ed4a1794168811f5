#pragma once

#include "ndt/plan.hpp"
#include "ndt/score.hpp"
#include "ndt/voxel.hpp"

// A second opinion on a pose, from the distance of each point to its own voxel's plane. The score
// also rewards a point for lying near a voxel's mean along the surface, so a lidar's rings, which
// move with the sensor, give it peaks that the scene does not have. Planes ignore those.
namespace voxpix::ndt::detail {

/// Each 3 by 3 sum is of a weight times the normal's outer product, by the rows of its upper
/// triangle. A point *agrees* as far as it lies on its plane.
enum FacingSum : int {
  kAgreeing = 0,  // 6: points that agree, whatever their voxel's shape
  kFlat = 6,      // 6: points in flat voxels, whether they agree or not
  kWeight = 12,   // all points that have a voxel
  kSquares = 13,  // the squared distances of the points in `fit`
};

template <class T>
struct PlaneSums {
  /// The gradient and curvature of a least-squares fit to the planes, by the points that agree and
  /// lie in flat voxels.
  Linearisation<T> fit;
  Linearisation<T> facing;  // indexed by FacingSum

  void add(const PlaneSums& other, T scale = 1) {
    for (int sum = 0; sum < kSumCount; ++sum) {
      fit[sum] += scale * other.fit[sum];
      facing[sum] += scale * other.facing[sum];
    }
  }
};

/// At most 8,192 of the source's points.
VOXPIX_HD Sample plane_sample(std::uint32_t points) {
  return Sample::every(points / 8193 + 1, points);
}

VOXPIX_HD void add_facing(Linearisation<float>& sums, int first, float weight, const Float3& n) {
  const Float3 scaled = weight * n;
  const float products[] = {scaled.x * n.x, scaled.x * n.y, scaled.x * n.z,
                            scaled.y * n.y, scaled.y * n.z, scaled.z * n.z};
  VOXPIX_UNROLL
  for (int i = 0; i < 6; ++i) sums[first + i] += products[i];
}

/// Adds the point at `position + arm`, which lies in the voxel with that mean and plane.
VOXPIX_HD void add_to_planes(PlaneSums<float>& sums, const Float3& mean, const Plane& plane,
                             const Level& level, const Float3& position, const Float3& arm) {
  // Variances, in voxel sizes.
  constexpr float kThin = 0.03F * 0.03F;    // halves a voxel's flatness
  constexpr float kLeeway = 0.04F * 0.04F;  // two scans of one surface may differ by as much

  const Float3 n = 1 / Plane::kNormalUnit *
                   Float3{1.0F * plane.normal[0], 1.0F * plane.normal[1], 1.0F * plane.normal[2]};
  const float distance = dot(n, mean - position - arm);
  const float in_sizes = distance * level.inverse_size;
  const float thickness = plane.thickness * (1 / Plane::kUnit);
  const float exponent = -0.5F * in_sizes * in_sizes / (2 * thickness * thickness + kLeeway);
  // The bound keeps the products clear of denormal numbers, which are slow.
  const float agrees = std::exp(exponent > -20 ? exponent : -20);
  const float weight = plane.weight * (1 / Plane::kUnit);
  const float flat =
      plane.breadth * (kThin / Plane::kUnit) / (kThin + thickness * thickness) * weight;
  add_facing(sums.facing, kAgreeing, weight * agrees, n);
  add_facing(sums.facing, kFlat, flat, n);
  sums.facing[kWeight] += weight;
  sums.facing[kSquares] += flat * agrees * distance * distance;

  const Float3 turn = cross(arm, n);
  const float slopes[6] = {n.x, n.y, n.z, turn.x, turn.y, turn.z};
  VOXPIX_UNROLL
  for (int row = 0; row < 6; ++row) {
    const float scaled = flat * agrees * slopes[row];
    sums.fit[kGradient + row] += scaled * distance;
    VOXPIX_UNROLL
    for (int column = row; column < 6; ++column) {
      sums.fit[curvature_index(row, column)] += scaled * slopes[column];
    }
  }
}

}  // namespace voxpix::ndt::detail
