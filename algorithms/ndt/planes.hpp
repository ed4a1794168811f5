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

constexpr std::uint32_t kMaxPlanePoints = 8192;

VOXPIX_HD Sample plane_sample(std::uint32_t points) {
  return Sample::every(points / (kMaxPlanePoints + 1) + 1, points);
}

/// A Plane's numbers, still in their fixed-point units.
template <class T>
struct WidePlane {
  Vector3<T> normal;
  T weight, breadth, thickness;
};

template <class T>
VOXPIX_HD void add_facing(Linearisation<T>& sums, int first, const T& weight, const Vector3<T>& n) {
  const Vector3<T> scaled = weight * n;
  const T products[] = {scaled.x * n.x, scaled.x * n.y, scaled.x * n.z,
                        scaled.y * n.y, scaled.y * n.z, scaled.z * n.z};
  VOXPIX_UNROLL
  for (int i = 0; i < 6; ++i) sums[first + i] += products[i];
}

/// Adds the point at `position + arm`, which lies in the voxel with that mean and plane. T is a
/// float or a SIMD vector, and `weigh` replaces a squared distance d by exp(-d / 2).
template <class T, class Weigh>
VOXPIX_HD void add_to_planes(PlaneSums<T>& sums, const Vector3<T>& mean, const WidePlane<T>& plane,
                             const Level& level, const Vector3<T>& position, const Vector3<T>& arm,
                             const Weigh& weigh) {
  // Variances, in voxel sizes.
  constexpr float kThin = 0.03F * 0.03F;    // halves a voxel's flatness
  constexpr float kLeeway = 0.04F * 0.04F;  // two scans of one surface may differ by as much
  constexpr float kMaxSquared = 40;  // keeps the products clear of denormal numbers, which are slow

  const Vector3<T> n = (T{} + 1 / Plane::kNormalUnit) * plane.normal;
  const T distance = dot(n, mean - position - arm);
  const T in_sizes = distance * level.inverse_size;
  const T thickness = plane.thickness * (1 / Plane::kUnit);
  const T squared = in_sizes * in_sizes / (2 * thickness * thickness + kLeeway);
  T agrees = squared < kMaxSquared ? squared : T{} + kMaxSquared;
  weigh(agrees);
  const T weight = plane.weight * (1 / Plane::kUnit);
  const T flat = plane.breadth * (kThin / Plane::kUnit) / (kThin + thickness * thickness) * weight;
  add_facing(sums.facing, kAgreeing, weight * agrees, n);
  add_facing(sums.facing, kFlat, flat, n);
  sums.facing[kWeight] += weight;
  sums.facing[kSquares] += flat * agrees * distance * distance;

  const Vector3<T> turn = cross(arm, n);
  const T slopes[6] = {n.x, n.y, n.z, turn.x, turn.y, turn.z};
  VOXPIX_UNROLL
  for (int row = 0; row < 6; ++row) {
    const T scaled = flat * agrees * slopes[row];
    sums.fit[kGradient + row] += scaled * distance;
    VOXPIX_UNROLL
    for (int column = row; column < 6; ++column) {
      sums.fit[curvature_index(row, column)] += scaled * slopes[column];
    }
  }
}

VOXPIX_HD void add_to_planes(PlaneSums<float>& sums, const Float3& mean, const Plane& plane,
                             const Level& level, const Float3& position, const Float3& arm) {
  const WidePlane<float> wide{
      {1.0F * plane.normal[0], 1.0F * plane.normal[1], 1.0F * plane.normal[2]},
      1.0F * plane.weight,
      1.0F * plane.breadth,
      1.0F * plane.thickness};
  add_to_planes(sums, mean, wide, level, position, arm, [](float& d) { d = std::exp(-0.5F * d); });
}

}  // namespace voxpix::ndt::detail
