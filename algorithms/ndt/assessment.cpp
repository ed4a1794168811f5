#include "ndt/assessment.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "common/checks.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt {
namespace detail {
namespace {

using Square = Eigen::Matrix<double, 6, 6>;

constexpr double kMinCurvature = 1e-12;  // keeps the variance of a free direction finite
constexpr double kStride = 1.5;  // in voxels: past the ripple that the grid leaves in the score
constexpr double kMinMatchedPoints = 30;  // fewer fit well at many poses

/// A turn about the source's origin is the same turn about a centre at `arm`, and a shift.
Square origin_to_centre(const Eigen::Vector3d& arm) {
  Square change = Square::Identity();
  change.topRightCorner<3, 3>() << 0, arm.z(), -arm.y(), -arm.z(), 0, arm.x(), arm.y(), -arm.x(), 0;
  return change;
}

void set_derivatives(Result& result, const Solution& solution, const Eigen::Vector3d& arm,
                     double peak) {
  const Square change = origin_to_centre(arm);
  result.gradient = peak * change.transpose() * solution.gradient;
  result.hessian = -peak * change.transpose() * solution.curvature * change;
  const Eigen::Matrix3d bend = arm * result.gradient.head<3>().transpose();
  result.hessian.bottomRightCorner<3, 3>() +=
      (bend + bend.transpose()) / 2 - bend.trace() * Eigen::Matrix3d::Identity();
}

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

/// Points that spread 1 / fit times as widely as their voxel's own have a mean weight of
/// (1 + d2 / fit^2)^-1.5. Solved for the fit, that means the same at every voxel size.
double fit_of(double mean_weight, double d2) {
  return std::sqrt(d2 / std::max(std::pow(mean_weight, -2.0 / 3) - 1, 1e-6));
}

/// Stiffness is compared about the source's middle, with turns in metres, so that it depends
/// neither on the origin nor on units.
void set_uncertainty(Assessment& assessment, const Solution& solution, const Eigen::Vector3d& arm,
                     double peak, double size, const Parameters& parameters) {
  Result& result = assessment;
  const double rotation_scale = std::max(solution.rotation_scale, size);
  Eigen::Matrix<double, 6, 1> units;
  units << 1, 1, 1, 1 / rotation_scale, 1 / rotation_scale, 1 / rotation_scale;
  const Square balanced = peak * units.asDiagonal() * solution.curvature * units.asDiagonal();
  const Square to_origin = origin_to_centre(-arm) * units.asDiagonal();
  const double weak = parameters.min_stiffness * std::abs(balanced.trace());
  // A coarse level is smoothed, so that even real surfaces have little curvature.
  const bool finest = size == parameters.voxel_sizes.back();
  const double firm = std::max(weak, finest ? firm_curvature(result.score, size, parameters) : 0);

  // Cholesky proves the usual case, all directions firm, in a tenth of the eigensolver's time.
  if (Eigen::LLT<Square>(balanced - firm * Square::Identity()).info() == Eigen::Success) {
    result.covariance = to_origin * balanced.inverse() * to_origin.transpose();
    return;
  }
  const Eigen::SelfAdjointEigenSolver<Square> solver(balanced);
  const Square directions = to_origin * solver.eigenvectors();
  const auto stiffness = solver.eigenvalues().array();
  result.covariance = directions * stiffness.max(kMinCurvature).inverse().matrix().asDiagonal() *
                      directions.transpose();
  if (parameters.min_stiffness == 0) return;
  const auto weak_count = (stiffness <= weak).count();
  result.weak_directions = directions.colwise().normalized().leftCols(weak_count);
  for (auto index = weak_count; index < (stiffness <= firm).count(); ++index) {
    const Vector6 step = kStride * size * units.cwiseProduct(solver.eigenvectors().col(index));
    assessment.soft[assessment.soft_count++] = {
        kStride * size * directions.col(index),
        {moved_by(solution, step), moved_by(solution, -step)}};
  }
}

Status status_of(const Result& result, const Solution& solution, const Inputs& inputs,
                 const Parameters& parameters) {
  if (inputs.source_size == inputs.counts.source_dropped) return Status::empty_source;
  if (inputs.target_size == inputs.counts.target_dropped) return Status::empty_target;
  if (inputs.counts.voxels == 0) return Status::no_valid_voxel;
  if (!(solution.best_weights > 1e-9 * solution.matched)) return Status::no_overlap;
  if (!solution.settled) return Status::iteration_limit;
  const bool too_few = parameters.min_matched_share > 0 && solution.matched < kMinMatchedPoints;
  if (too_few || result.matched_share < parameters.min_matched_share ||
      result.fit < parameters.min_fit) {
    return Status::poor_fit;
  }
  return result.weak_directions.cols() > 0 ? Status::degenerate : Status::converged;
}

}  // namespace

Assessment assess(const Solution& solution, const Inputs& inputs, const Parameters& parameters,
                  int level) {
  const double size = parameters.voxel_sizes[level];
  const double peak = peak_score(size, parameters.outlier_ratio);
  const double usable =
      std::max(1.0, static_cast<double>(inputs.source_size - inputs.counts.source_dropped));
  Assessment assessment;
  Result& result = assessment;
  result.pose = solution.pose;
  result.iterations = solution.iterations;
  result.source_dropped = inputs.counts.source_dropped;
  result.target_dropped = inputs.counts.target_dropped;
  result.score = peak * solution.score;
  result.transform_probability = result.score / usable;
  result.matched_share = solution.matched / usable;
  const double mean_best_weight = solution.best_weights / std::max(1.0, solution.matched);
  result.nearest_voxel_likelihood = peak * mean_best_weight;
  result.fit = fit_of(mean_best_weight, sharpness(size, parameters.outlier_ratio));

  const Eigen::Vector3d arm = solution.pose.linear() * solution.centre;
  set_derivatives(result, solution, arm, peak);
  set_uncertainty(assessment, solution, arm, peak, size, parameters);
  result.status = status_of(result, solution, inputs, parameters);
  if (size != parameters.voxel_sizes.back() && result.converged()) result.status = Status::coarse;
  return assessment;
}

}  // namespace detail

const char* to_string(Status status) {
  constexpr std::array kNames{"converged",      "empty_source", "empty_target",
                              "no_valid_voxel", "no_overlap",   "iteration_limit",
                              "poor_fit",       "degenerate",   "coarse"};
  voxpix::detail::check_enum(status, Status::coarse, "status");
  return kNames[static_cast<std::size_t>(status)];
}

}  // namespace voxpix::ndt
