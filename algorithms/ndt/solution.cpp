#include "ndt/solution.hpp"

namespace voxpix::ndt::detail {
namespace {

Eigen::Vector3d to_eigen(const Float3& a) { return {a.x, a.y, a.z}; }
Float3 to_float3(const Eigen::Vector3f& a) { return {a.x(), a.y(), a.z()}; }

}  // namespace

Motion to_motion(const Pose& pose) {
  const Eigen::Quaternionf turn = Eigen::Quaterniond(pose.linear()).normalized().cast<float>();
  return {turn.w(), to_float3(turn.vec()), to_float3(pose.translation().cast<float>())};
}

void set_end(Solution& solution, const Outcome<Linearisation<float>>& outcome,
             const RotationCentre& centre) {
  const Motion& motion = outcome.motion;
  const Eigen::Matrix3d turn =
      Eigen::Quaterniond(motion.w, motion.v.x, motion.v.y, motion.v.z).normalized().matrix();
  solution.pose.linear() = turn;
  solution.pose.translation() = to_eigen(motion.position) - turn * to_eigen(centre.point);
  solution.score = outcome.sums[kScore];
  solution.iterations = outcome.iterations;
}

Solution to_solution(const Outcome<Linearisation<float>>& outcome, const RotationCentre& centre) {
  Solution solution;
  set_end(solution, outcome, centre);
  solution.centre = to_eigen(centre.point);
  solution.rotation_scale = centre.rotation_scale;
  solution.settled = outcome.settled;
  solution.matched = outcome.sums[kMatched];
  solution.best_weights = outcome.sums[kBestWeight];
  for (int row = 0; row < 6; ++row) {
    solution.gradient[row] = outcome.sums[kGradient + row];
    for (int column = row; column < 6; ++column) {
      solution.curvature(row, column) = outcome.sums[curvature_index(row, column)];
      solution.curvature(column, row) = solution.curvature(row, column);
    }
  }
  return solution;
}

}  // namespace voxpix::ndt::detail
