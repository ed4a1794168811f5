#pragma once

#include <cmath>
#include <cstdint>

#include "ndt/grid.hpp"

namespace voxpix::ndt::detail {

/// The surface through a voxel's points, for the check of a pose. All is in fixed point.
struct Plane {
  static constexpr float kNormalUnit = 32767;
  static constexpr float kUnit = 65535;

  std::int16_t normal[3];
  std::uint16_t weight;     // of a point, which is less where points are few, or crowd
  std::uint16_t breadth;    // 1 if they cover an area, and near 0 if they lie on a line
  std::uint16_t thickness;  // their deviation along the normal, in voxel sizes
};

/// A voxel's Gaussian, with d2 folded into the inverse covariance. Three 16-byte loads fetch it.
struct alignas(16) Voxel {
  Float3 mean;
  Symmetric3<float> precision;
  Plane plane;
};

/// Sums of a voxel's points and their products. Integers add up the same in any order.
struct Moments {
  /// 2^18 steps across a cell, from its centre: kMaxPoints squares of 2^17 fit in 63 bits.
  static constexpr double kSteps = 1 << 18;
  static constexpr int kCount = 9;

  long long sums[kCount];  // x, y, z, xx, xy, xz, yy, yz, zz

  VOXPIX_HD Moments& operator+=(const Moments& other) {
    VOXPIX_UNROLL
    for (int i = 0; i < kCount; ++i) sums[i] += other.sums[i];
    return *this;
  }
};

/// What a map keeps of an occupied cell, even of one with too few points to be a voxel.
struct Cell {
  /// A cell forgets most of what it has seen at this count, so that its sums never overflow.
  static constexpr unsigned kMaxCount = 1U << 27;

  Moments moments;
  CellKey key;
  unsigned points;
  unsigned level;

  VOXPIX_HD void shrink_if_full() {
    if (points < kMaxCount) return;
    const double before = points;
    points /= 4;
    const double share = points / before;
    for (long long& sum : moments.sums) sum = static_cast<long long>(sum * share);
  }
};

VOXPIX_HD long long steps_from_centre(float coordinate, float cell, const Level& level) {
  // A product of two floats is exact in a double, so far cells lose nothing.
  const double across = static_cast<double>(coordinate) * level.inverse_size - cell;
  return static_cast<int>(across * Moments::kSteps + (Moments::kSteps + 0.5)) -
         static_cast<int>(1.5 * Moments::kSteps);
}

VOXPIX_HD Moments moments_of(long long x, long long y, long long z) {
  return {{x, y, z, x * x, x * y, x * z, y * y, y * z, z * z}};
}

VOXPIX_HD Moments moments_of(const Float3& p, const Float3& cell, const Level& level) {
  return moments_of(steps_from_centre(p.x, cell.x, level), steps_from_centre(p.y, cell.y, level),
                    steps_from_centre(p.z, cell.z, level));
}

/// One Jacobi rotation, which clears the entry `pq`. `pr` and `qr` are the other two off the
/// diagonal.
VOXPIX_HD void jacobi_rotate(float& pp, float& qq, float& pq, float& pr, float& qr, Float3& p_axis,
                             Float3& q_axis) {
  if (std::fabs(pq) <= 1e-9F * (std::fabs(pp) + std::fabs(qq))) return;
  const float theta = (qq - pp) / (2 * pq);
  const float tangent =
      std::copysign(1.0F, theta) / (std::fabs(theta) + std::sqrt(theta * theta + 1));
  const float cosine = inverse_sqrt(tangent * tangent + 1);
  const float sine = tangent * cosine;
  pp -= tangent * pq;
  qq += tangent * pq;
  pq = 0;
  const float old_pr = pr;
  pr = cosine * pr - sine * qr;
  qr = sine * old_pr + cosine * qr;
  const Float3 old_p_axis = p_axis;
  p_axis = cosine * p_axis - sine * q_axis;
  q_axis = sine * old_p_axis + cosine * q_axis;
}

/// `variances` are along `axes`, in voxel sizes.
VOXPIX_HD Plane fit_plane(const float (&variances)[3], const Float3 (&axes)[3], unsigned count) {
  constexpr float kWide = 0.02F;  // a quarter of an evenly filled voxel's variance

  const float low = std::fmin(variances[0], variances[1]);
  const float high = std::fmax(variances[0], variances[1]);
  // A plane fits its own few points better than it will fit the next.
  const float overfit = count > 3 ? (count + 3.0F) / (count - 3.0F) : 7;
  const float across = std::fmin(overfit * std::fmax(std::fmin(low, variances[2]), 0.0F), 1.0F);
  const float width = std::fmin(std::fmax(low, std::fmin(high, variances[2])) / kWide, 1.0F);
  const Float3 normal = variances[2] < low ? axes[2] : variances[1] < high ? axes[1] : axes[0];
  const auto rounded = [](float value) { return static_cast<int>(std::rint(value)); };
  Plane plane;
  plane.normal[0] = rounded(Plane::kNormalUnit * normal.x);
  plane.normal[1] = rounded(Plane::kNormalUnit * normal.y);
  plane.normal[2] = rounded(Plane::kNormalUnit * normal.z);
  // A few points from two rings can form a plane where the scene has none.
  const float trust = std::fmin(std::fmax(count - 5.0F, 1.0F) / 24, 1.0F);
  plane.weight = rounded(Plane::kUnit * trust * inverse_sqrt(count));
  plane.breadth = rounded(Plane::kUnit * width * width);
  plane.thickness = rounded(Plane::kUnit * std::sqrt(across));
  return plane;
}

/// A cell's covariance, in steps squared, which Jacobi's rotations turn to its principal axes.
struct Spread {
  static constexpr int kSweeps = 4;  // of three rotations

  VOXPIX_HD static Spread of(const Moments& moments, unsigned count) {
    const long long* sums = moments.sums;
    const double per_point = 1.0 / count;
    const double per_degree_of_freedom = 1.0 / (count - 1);
    const auto covariance = [&](int product, int first, int second) {
      const double of_means = static_cast<double>(sums[first]) * sums[second] * per_point;
      return static_cast<float>((sums[product] - of_means) * per_degree_of_freedom);
    };
    return {{covariance(3, 0, 0), covariance(4, 0, 1), covariance(5, 0, 2), covariance(6, 1, 1),
             covariance(7, 1, 2), covariance(8, 2, 2)},
            {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  }

  VOXPIX_HD void rotate(int which) {
    if (which == 0) jacobi_rotate(c.xx, c.yy, c.xy, c.xz, c.yz, axes[0], axes[1]);
    if (which == 1) jacobi_rotate(c.xx, c.zz, c.xz, c.xy, c.yz, axes[0], axes[2]);
    if (which == 2) jacobi_rotate(c.yy, c.zz, c.yz, c.xy, c.xz, axes[1], axes[2]);
  }

  Symmetric3<float> c;
  Float3 axes[3];
};

/// `spread` has had all its sweeps. Returns false if there is none, and the map leaves the cell
/// out.
VOXPIX_HD bool to_voxel(const Spread& spread, const Moments& moments, unsigned count, CellKey key,
                        const Level& level, Voxel& voxel) {
  constexpr float kMinVarianceRatio = 0.01F;
  constexpr float kNoSpread = 16;  // steps squared: a deviation of 2^-16 of the voxel size

  const long long* sums = moments.sums;
  const double per_point = 1.0 / count;
  const auto& [c, axes] = spread;
  const float variances[3] = {c.xx, c.yy, c.zz};
  const float largest = std::fmax(c.xx, std::fmax(c.yy, c.zz));
  if (largest < kNoSpread) return false;

  const double step = 1 / (level.inverse_size * Moments::kSteps);
  const auto mean = [&](int cell, long long sum) {
    return static_cast<float>(((cell + 0.5) * Moments::kSteps + sum * per_point) * step);
  };
  const Vector3<int> cell = cell_from_key(key);
  constexpr auto kToSizes = static_cast<float>(1 / (Moments::kSteps * Moments::kSteps));
  const float relative[3] = {kToSizes * c.xx, kToSizes * c.yy, kToSizes * c.zz};
  voxel = {{mean(cell.x, sums[0]), mean(cell.y, sums[1]), mean(cell.z, sums[2])},
           {},
           fit_plane(relative, axes, count)};
  VOXPIX_UNROLL
  for (int i = 0; i < 3; ++i) {
    const float raised = std::fmax(variances[i], kMinVarianceRatio * largest);
    const float variance = raised * static_cast<float>(step * step) + level.smoothing;
    add_outer(voxel.precision, (level.sharpness / variance) * axes[i], axes[i]);
  }
  return true;
}

VOXPIX_HD bool fit_voxel(const Moments& moments, unsigned count, CellKey key, const Level& level,
                         Voxel& voxel) {
  Spread spread = Spread::of(moments, count);
  for (int sweep = 0; sweep < Spread::kSweeps; ++sweep) {
    VOXPIX_UNROLL
    for (int which = 0; which < 3; ++which) spread.rotate(which);
  }
  return to_voxel(spread, moments, count, key, level, voxel);
}

/// Returns false for a cell that is no voxel.
VOXPIX_HD bool fit_voxel(const Cell& cell, const Level& level, Voxel& voxel) {
  return cell.points >= level.min_points &&
         fit_voxel(cell.moments, cell.points, cell.key, level, voxel);
}

}  // namespace voxpix::ndt::detail
