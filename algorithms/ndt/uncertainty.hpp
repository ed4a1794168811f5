#pragma once

#include <array>

#include "ndt/solution.hpp"

namespace voxpix::ndt::detail {

/// A direction with so little curvature that the voxels' grid alone might explain it. Open ground
/// with a few trees has such directions too, so only a look to either side can tell.
struct SoftDirection {
  Vector6 direction;  // in the units of an Uncertainty
  std::array<Pose, 2> aside;
};

/// What a solution leaves open. Its vectors turn about the source's middle and have their turns in
/// metres, so that they depend neither on the origin nor on units.
class Uncertainty {
 public:
  /// Only the finest level has weak or soft directions.
  Uncertainty(const Solution& solution, double matched_share, const Parameters& parameters,
              int level);

  /// How well surfaces face the direction that they face least. Under 1 it is weak.
  double facing() const { return facing_; }
  /// That direction, or with a higher `index` the next.
  Vector6 least_faced(int index = 0) const {
    return (Vector6() << least_faced_.col(index), 0, 0, 0).finished();
  }
  /// The pose, moved by `distance` voxels along that direction, or along the next with `index` 1.
  Pose along_least_faced(Pose pose, int index, double distance) const {
    return pose.pretranslate(distance * size_ * least_faced_.col(index));
  }

  int weak_count() const { return weak_count_; }
  int soft_count() const { return soft_count_; }
  const SoftDirection& soft(int index) const { return soft_[index]; }

  void add_weak(const Vector6& direction) { weak_.col(weak_count_++) = direction; }

  /// Sets the weak directions, and the covariance for the result's status.
  void describe(Result& result) const;

 private:
  void find_unfaced_directions(const Planes& planes);
  void find_flat_directions(const Solution& solution, const Parameters& parameters);

  double size_;
  double unknown_;  // the deviation along a direction that nothing fixes
  Vector6 units_;
  Matrix6 to_origin_;
  Matrix6 covariance_;
  double facing_ = 0;
  Planes::Matrix3 least_faced_ = Planes::Matrix3::Identity();
  Matrix6 weak_ = Matrix6::Zero();
  int weak_count_ = 0;
  std::array<SoftDirection, 6> soft_;  // the softest first
  int soft_count_ = 0;
};

/// A turn about the source's origin is the same turn about a centre at `arm`, and a shift.
Matrix6 origin_to_centre(const Eigen::Vector3d& arm);

}  // namespace voxpix::ndt::detail
