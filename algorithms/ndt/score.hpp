#pragma once

#include "ndt/linear.hpp"

// The score and its derivatives, without the constant factor -d1. T is a float or a SIMD vector.
namespace voxpix::ndt::detail {

/// What one evaluation adds up: as many sums as a warp has lanes.
enum Sum : int {
  kScore = 0,
  kGradient = 1,     // 6, by translation and then by rotation
  kCurvature = 7,    // 21: the upper triangle of minus the Hessian, by rows
  kMatched = 28,     // points with a neighbour
  kBestWeight = 29,  // each point's largest weight
  kDroppedLow = 30,  // unusable points, counted in two digits so that floats stay exact
  kDroppedHigh = 31,
  kSumCount = 32,
};

VOXPIX_HD constexpr int curvature_index(int row, int column) {
  return kCurvature + row * (11 - row) / 2 + column;
}

/// The score with its first and second derivatives at one pose, indexed by Sum.
template <class T>
struct Linearisation {
  T values[kSumCount];

  VOXPIX_HD T& operator[](int index) { return values[index]; }
  VOXPIX_HD const T& operator[](int index) const { return values[index]; }
};

/// A point against one voxel. The pair's weight is exp(-distance / 2).
template <class T>
struct Residual {
  VOXPIX_HD Residual(const Vector3<T>& point, const Vector3<T>& mean,
                     const Symmetric3<T>& precision)
      : offset(mean - point), pull(precision * offset), distance(dot(offset, pull)) {}

  Vector3<T> offset;
  Vector3<T> pull;
  T distance;  // Mahalanobis, squared, times d2
};

/// One point's score and derivatives by its own position. Summing its neighbours in three
/// dimensions first leaves one expansion to six for the point, not one for each neighbour.
template <class T>
struct PointTerms {
  T score{};
  T best_weight{};
  Vector3<T> gradient{};
  Symmetric3<T> curvature{};

  VOXPIX_HD void add(const T& weight, const Residual<T>& residual, const Symmetric3<T>& precision) {
    score += weight;
    best_weight = weight > best_weight ? weight : best_weight;
    gradient = gradient + weight * residual.pull;
    const Vector3<T>& pull = residual.pull;
    curvature.xx += weight * (precision.xx - pull.x * pull.x);
    curvature.xy += weight * (precision.xy - pull.x * pull.y);
    curvature.xz += weight * (precision.xz - pull.x * pull.z);
    curvature.yy += weight * (precision.yy - pull.y * pull.y);
    curvature.yz += weight * (precision.yz - pull.y * pull.z);
    curvature.zz += weight * (precision.zz - pull.z * pull.z);
  }
};

/// Adds a point that lies at `arm` from the centre of rotation.
template <class T>
VOXPIX_HD void add_point(Linearisation<T>& sums, const PointTerms<T>& terms,
                         const Vector3<T>& arm) {
  const Vector3<T>& g = terms.gradient;
  const Symmetric3<T>& c = terms.curvature;
  const Vector3<T> torque = cross(arm, g);
  // A turn w moves the point by w × arm, so each block with a turn in it is a cross product.
  const Vector3<T> x_turn = cross(arm, Vector3<T>{c.xx, c.xy, c.xz});
  const Vector3<T> y_turn = cross(arm, Vector3<T>{c.xy, c.yy, c.yz});
  const Vector3<T> z_turn = cross(arm, Vector3<T>{c.xz, c.yz, c.zz});
  const Vector3<T> roll = cross(arm, Vector3<T>{x_turn.x, y_turn.x, z_turn.x});
  const Vector3<T> pitch = cross(arm, Vector3<T>{x_turn.y, y_turn.y, z_turn.y});
  const Vector3<T> yaw = cross(arm, Vector3<T>{x_turn.z, y_turn.z, z_turn.z});
  // The point's path also bends, by w × (w × arm) / 2.
  const T along = dot(arm, g);
  const Vector3<T> half{arm.x * 0.5F, arm.y * 0.5F, arm.z * 0.5F};

  // clang-format off
  const T point[kMatched] = {
      terms.score,
      g.x, g.y, g.z, torque.x, torque.y, torque.z,
      c.xx, c.xy, c.xz, x_turn.x, x_turn.y, x_turn.z,
            c.yy, c.yz, y_turn.x, y_turn.y, y_turn.z,
                  c.zz, z_turn.x, z_turn.y, z_turn.z,
      roll.x + along - arm.x * g.x, roll.y - half.x * g.y - half.y * g.x, roll.z - half.x * g.z - half.z * g.x,
      pitch.y + along - arm.y * g.y, pitch.z - half.y * g.z - half.z * g.y,
      yaw.z + along - arm.z * g.z};
  // clang-format on
  VOXPIX_UNROLL
  for (int i = 0; i < kMatched; ++i) sums[i] += point[i];
  sums[kBestWeight] += terms.best_weight;
}

}  // namespace voxpix::ndt::detail
