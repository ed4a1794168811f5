#pragma once

#include <cstddef>

#include <voxpix/ndt_types.hpp>

#include "ndt/optimiser.hpp"
#include "ndt/planes.hpp"

namespace voxpix::ndt::detail {

/// Whether the pose is right along every direction that is not weak.
inline bool is_placed(Status status) {
  return status == Status::converged || status == Status::degenerate;
}

struct Counts {
  std::size_t source_size = 0;
  std::size_t source_dropped = 0;
  std::size_t target_dropped = 0;
  std::size_t voxels = 0;  // at the solve's last level
};

/// The PlaneSums, as matrices.
struct Planes {
  using Matrix3 = Eigen::Matrix<double, 3, 3, Eigen::DontAlign>;

  Vector6 gradient = Vector6::Zero();
  Matrix6 curvature = Matrix6::Zero();
  Matrix3 agreeing = Matrix3::Zero();
  Matrix3 flat = Matrix3::Zero();
  double weight = 0;
  double squares = 0;
};

/// Where a solve ended, before it is judged. The sums leave out the factor -d1, and turns are about
/// `centre`, a point of the source's frame.
struct Solution {
  Pose pose = Pose::Identity();
  int iterations = 0;
  bool settled = false;
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double rotation_scale = 0;
  double score = 0;
  Vector6 gradient = Vector6::Zero();
  Matrix6 curvature = Matrix6::Zero();
  double matched = 0;
  double best_weights = 0;
  Planes planes{};
};

/// About the source's origin.
Motion to_motion(const Pose& pose);

/// Sets only the pose, the score and the iterations.
void set_end(Solution& solution, const Outcome<Linearisation<float>>& outcome,
             const RotationCentre& centre);

Solution to_solution(const Outcome<Linearisation<float>>& outcome, const RotationCentre& centre);

Planes to_planes(const PlaneSums<float>& sums);

}  // namespace voxpix::ndt::detail
