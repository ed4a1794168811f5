#include "ndt/uncertainty.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "ndt/parameters.hpp"

// docs/algorithms.md says how the constants were chosen.
namespace voxpix::ndt::detail {
namespace {

using Square = Eigen::Matrix<double, 6, 6>;

constexpr double kStride = 1.5;  // in voxels: past the ripple that the grid leaves in the score

/// Of all points, the share that must agree on surfaces which face a direction: in flat voxels, or
/// in any. Rings that bend round a corridor's edges give it less.
constexpr double kMinFlatShare = 0.011;
constexpr double kMinAnyShare = 0.056;

/// More than the voxels' grid gives a featureless surface. The unit is the curvature of a score
/// earned at the means of evenly filled voxels. Planes, corridors and round walls stay under 0.5 of
/// it, or 1.4 where no neighbour evens out a voxel's pull.
double firm_curvature(double score, double size, const Parameters& parameters) {
  const double unit = score * sharpness(size, parameters.outlier_ratio) * 12 / (size * size);
  return unit * (parameters.neighbours == Neighbours::own ? 1.5 : 0.6);
}

/// `step` turns about the source's centre.
Pose moved_by(const Solution& solution, const Vector6& step) {
  const Eigen::Vector3d centre = solution.pose * solution.centre;
  const Eigen::Quaterniond turn(1, step[3] / 2, step[4] / 2, step[5] / 2);
  return Pose(Eigen::Translation3d(centre + step.head<3>()) * turn.normalized() *
              Eigen::Translation3d(-centre) * solution.pose);
}

/// A pose's error is mostly bias, from how the voxels cut the scene, and no count of points shows
/// that. The step that a fit to the planes would take from the pose does. So the covariance has the
/// shape of that fit's, and is scaled to that step's length.
Square covariance_from(const Planes& planes, const Vector6& units, double size) {
  constexpr double kScale = 0.3;  // which makes the median NEES that of six degrees of freedom
  constexpr double kNoiseShare =
      3e-4;  // of the points' own scatter, for a step that is short by chance
  constexpr double kMinDeviation = 1e-4;  // in voxel sizes
  constexpr double kMinCurvature =
      1e-6;  // of the total, which is about what the sums' floats resolve

  Square curvature = units.asDiagonal() * planes.curvature * units.asDiagonal();
  const double total = curvature.topLeftCorner<3, 3>().trace();
  if (!(total > 0)) return size * size * Square::Identity();
  curvature.diagonal().array() += kMinCurvature * curvature.trace();
  const Square inverse = curvature.inverse();
  const Vector6 gradient = units.cwiseProduct(planes.gradient);
  const double floor = kNoiseShare * planes.squares + total * std::pow(kMinDeviation * size, 2);
  return kScale * (gradient.dot(inverse * gradient) + floor) * inverse;
}

}  // namespace

Matrix6 origin_to_centre(const Eigen::Vector3d& arm) {
  Matrix6 change = Matrix6::Identity();
  change.topRightCorner<3, 3>() << 0, arm.z(), -arm.y(), -arm.z(), 0, arm.x(), arm.y(), -arm.x(), 0;
  return change;
}

Uncertainty::Uncertainty(const Solution& solution, double matched_share,
                         const Parameters& parameters, int level)
    : size_(parameters.voxel_sizes[level]),
      unknown_(std::max(parameters.voxel_sizes.front(), 6 * size_)) {
  // A map may cover only the middle of the source, and a turn then moves the matched points less.
  const double shifting = solution.curvature.topLeftCorner<3, 3>().trace();
  const double turning = solution.curvature.bottomRightCorner<3, 3>().trace();
  const double matched_arm =
      matched_share < 0.5 && shifting > 0 && turning > 0 ? std::sqrt(turning / shifting) : INFINITY;
  const double turn = 1 / std::max(std::min(solution.rotation_scale, matched_arm), size_);
  units_ << 1, 1, 1, turn, turn, turn;
  to_origin_ = origin_to_centre(-(solution.pose.linear() * solution.centre)) * units_.asDiagonal();
  covariance_ = covariance_from(solution.planes, units_, size_);
  if (parameters.min_stiffness == 0) return;
  if (size_ == parameters.voxel_sizes.back()) find_unfaced_directions(solution.planes);
  find_flat_directions(solution, parameters);
}

/// Those that hardly any surface faces.
void Uncertainty::find_unfaced_directions(const Planes& planes) {
  const Eigen::Matrix3d facing =
      planes.curvature.topLeftCorner<3, 3>() / kMinFlatShare + planes.agreeing / kMinAnyShare;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(facing);
  least_faced_ = solver.eigenvectors();
  if (planes.weight > 0) facing_ = solver.eigenvalues()[0] / planes.weight;
  for (int index = 0; index < 3 && solver.eigenvalues()[index] <= planes.weight; ++index) {
    add_weak(least_faced(index));
  }
}

/// Those others along which the score is flat, or nearly so.
void Uncertainty::find_flat_directions(const Solution& solution, const Parameters& parameters) {
  Square curvature = units_.asDiagonal() * solution.curvature * units_.asDiagonal();
  const double weak = parameters.min_stiffness * std::abs(curvature.trace());
  // A coarse level is smoothed, so that even real surfaces have little curvature.
  const bool finest = size_ == parameters.voxel_sizes.back();
  const double firm =
      std::max(weak, finest ? firm_curvature(solution.score, size_, parameters) : 0);
  const Square known = weak_ * weak_.transpose();
  const Square rest = Square::Identity() - known;
  curvature = rest * curvature * rest + (2 * firm + 1) * known;

  // Cholesky proves the usual case, all directions firm, in a tenth of the eigensolver's time.
  if (Eigen::LLT<Square>(curvature - firm * Square::Identity()).info() == Eigen::Success) return;
  const Eigen::SelfAdjointEigenSolver<Square> solver(curvature);
  for (int index = 0; index < 6 && solver.eigenvalues()[index] <= firm; ++index) {
    const Vector6 direction = solver.eigenvectors().col(index);
    const Vector6 step = kStride * size_ * units_.cwiseProduct(direction);
    if (solver.eigenvalues()[index] <= weak) {
      add_weak(direction);
    } else {
      soft_[soft_count_++] = {direction, {moved_by(solution, step), moved_by(solution, -step)}};
    }
  }
}

void Uncertainty::describe(Result& result) const {
  // An error along a weak direction shows a little along the others, as none is known exactly.
  constexpr double kTilt = 1e-4;
  const bool is_lost = !is_placed(result.status) && result.status != Status::coarse;
  const double stray = is_lost ? 1 : weak_count_ > 0 ? kTilt : 0;
  const Square open = weak_ * weak_.transpose() + stray * stray * Square::Identity();
  const Square covariance =
      to_origin_ * (covariance_ + unknown_ * unknown_ * open) * to_origin_.transpose();
  result.covariance = (covariance + covariance.transpose()) / 2;
  result.weak_directions.resize(Eigen::NoChange, weak_count_);
  for (int index = 0; index < weak_count_; ++index) {
    result.weak_directions.col(index) = (to_origin_ * weak_.col(index)).normalized();
  }
}

}  // namespace voxpix::ndt::detail
