#include "ndt/solution.hpp"

namespace voxpix::ndt::detail {
namespace {

Eigen::Vector3d to_eigen(const Float3& a) { return {a.x, a.y, a.z}; }
Float3 to_float3(const Eigen::Vector3f& a) { return {a.x(), a.y(), a.z()}; }

void unpack(const Linearisation<float>& sums, Vector6& gradient, Matrix6& curvature) {
  for (int row = 0; row < 6; ++row) {
    gradient[row] = sums[kGradient + row];
    for (int column = row; column < 6; ++column) {
      curvature(column, row) = curvature(row, column) = sums[curvature_index(row, column)];
    }
  }
}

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
  unpack(outcome.sums, solution.gradient, solution.curvature);
  return solution;
}

Planes to_planes(const PlaneSums<float>& sums) {
  const auto matrix = [&](int first) {
    const float* m = sums.facing.values + first;
    return Eigen::Matrix3d{{m[0], m[1], m[2]}, {m[1], m[3], m[4]}, {m[2], m[4], m[5]}};
  };
  Planes planes;
  unpack(sums.fit, planes.gradient, planes.curvature);
  planes.agreeing = matrix(kAgreeing);
  planes.flat = matrix(kFlat);
  planes.weight = sums.facing[kWeight];
  planes.squares = sums.facing[kSquares];
  return planes;
}

}  // namespace voxpix::ndt::detail
