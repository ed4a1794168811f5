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

constexpr double kMinMatchedPoints = 30;  // fewer fit well at many poses
constexpr std::size_t kMinVoxels = 20;    // and so does any scan on a map of fewer

void set_derivatives(Result& result, const Solution& solution, const Eigen::Vector3d& arm,
                     double peak) {
  const Matrix6 change = origin_to_centre(arm);
  result.gradient = peak * change.transpose() * solution.gradient;
  result.hessian = -peak * change.transpose() * solution.curvature * change;
  const Eigen::Matrix3d bend = arm * result.gradient.head<3>().transpose();
  result.hessian.bottomRightCorner<3, 3>() +=
      (bend + bend.transpose()) / 2 - bend.trace() * Eigen::Matrix3d::Identity();
}

/// Points that spread 1 / fit times as widely as their voxel's own have a mean weight of
/// (1 + d2 / fit^2)^-1.5. Solved for the fit, that means the same at every voxel size.
double fit_of(double mean_weight, double d2) {
  return std::sqrt(d2 / std::max(std::pow(mean_weight, -2.0 / 3) - 1, 1e-6));
}

/// The least eigenvalue of what agrees, relative to all that might. A direction that next to no
/// flat voxel faces gets the benefit of the doubt, which the test for weak directions takes back.
double agreement_of(const Planes& planes) {
  constexpr double kDoubt = 0.01;
  if (!(planes.weight > 0)) return 0;
  const Eigen::Matrix3d doubt = kDoubt * planes.weight * Eigen::Matrix3d::Identity();
  const Eigen::Matrix3d whiten = Eigen::Matrix3d((planes.flat + doubt).llt().matrixL()).inverse();
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(
      whiten * (planes.curvature.topLeftCorner<3, 3>() + doubt) * whiten.transpose(),
      Eigen::EigenvaluesOnly);
  return solver.eigenvalues()[0];
}

double usable_points(const Counts& counts) {
  return std::max(1.0, static_cast<double>(counts.source_size - counts.source_dropped));
}

Status status_of(const Assessment& found, const Solution& solution, const Counts& counts,
                 std::size_t target_size, const Parameters& parameters, bool finest) {
  const Result& result = found.result;
  const bool checks_planes = finest && parameters.min_agreement > 0;
  if (counts.source_size == counts.source_dropped) return Status::empty_source;
  if (target_size == counts.target_dropped) return Status::empty_target;
  if (counts.voxels < (checks_planes ? kMinVoxels : 1)) return Status::no_valid_voxel;
  if (!(solution.best_weights > 1e-9 * solution.matched)) return Status::no_overlap;
  if (!solution.settled) return Status::iteration_limit;
  const bool too_few = parameters.min_matched_share > 0 && solution.matched < kMinMatchedPoints;
  if (too_few || result.matched_share < parameters.min_matched_share ||
      result.fit < parameters.min_fit ||
      (checks_planes && result.agreement < parameters.min_agreement)) {
    return Status::poor_fit;
  }
  if (found.uncertainty.weak_count() > 0) return Status::degenerate;
  return finest ? Status::converged : Status::coarse;
}

}  // namespace

Assessment::Assessment(const Solution& solution, const Counts& counts, std::size_t target_size,
                       const Parameters& parameters, int level)
    : uncertainty(solution, solution.matched / usable_points(counts), parameters, level) {
  const double size = parameters.voxel_sizes[level];
  const double peak = peak_score(size, parameters.outlier_ratio);
  const double usable = usable_points(counts);
  result.pose = solution.pose;
  result.iterations = solution.iterations;
  result.source_dropped = counts.source_dropped;
  result.target_dropped = counts.target_dropped;
  result.score = peak * solution.score;
  result.transform_probability = result.score / usable;
  result.matched_share = solution.matched / usable;
  const double mean_best_weight = solution.best_weights / std::max(1.0, solution.matched);
  result.nearest_voxel_likelihood = peak * mean_best_weight;
  result.fit = fit_of(mean_best_weight, sharpness(size, parameters.outlier_ratio));
  result.agreement = agreement_of(solution.planes);
  set_derivatives(result, solution, solution.pose.linear() * solution.centre, peak);
  result.status = status_of(*this, solution, counts, target_size, parameters,
                            size == parameters.voxel_sizes.back());
  uncertainty.describe(result);
}

void Assessment::add_weak(const Vector6& direction) {
  uncertainty.add_weak(direction);
  result.status = Status::degenerate;
  uncertainty.describe(result);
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
