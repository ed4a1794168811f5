#pragma once

#include <cstddef>

#include <voxpix/ndt_types.hpp>

#include "ndt/optimiser.hpp"

namespace voxpix::ndt::detail {

struct Counts {
  std::size_t source_dropped = 0;
  std::size_t target_dropped = 0;
  std::size_t voxels = 0;  // at the solve's last level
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
};

/// About the source's origin.
Motion to_motion(const Pose& pose);

/// Sets only the pose, the score and the iterations.
void set_end(Solution& solution, const Outcome<Linearisation<float>>& outcome,
             const RotationCentre& centre);

Solution to_solution(const Outcome<Linearisation<float>>& outcome, const RotationCentre& centre);

}  // namespace voxpix::ndt::detail
