#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Cholesky>

#include "common/checks.hpp"
#include "engines.hpp"
#include "ndt/parameters.hpp"
#include "reference/ndt/map.hpp"

// The judge. To end on the same peak as the others it follows the same rules, and takes from them
// the choice of sample and rotation centre, but none of their arithmetic.
namespace voxpix::ndt::reference {
namespace {

using detail::Solution;
using Eigen::Isometry3d;
using Eigen::Vector3d;

std::vector<Vector3d> usable_points(PointView source, const detail::Sample& sample) {
  std::vector<Vector3d> points;
  for (std::uint32_t index = 0; index < sample.size; ++index) {
    const Eigen::Vector3f point(source[sample[index]]);
    if (is_return(point)) points.emplace_back(point.cast<double>());
  }
  return points;
}

struct Proposal {
  Vector delta = Vector::Zero();
  double length = 0;
  bool damped = false;
};

/// Newton's step, with the least damping of the series that keeps it uphill and within `radius`.
Proposal propose(const Score& score, double rotation_scale, double radius) {
  Vector units;
  units << 1, 1, 1, 1 / rotation_scale, 1 / rotation_scale, 1 / rotation_scale;
  const Vector gradient = units.asDiagonal() * score.gradient;
  const Matrix curvature = units.asDiagonal() * -score.hessian * units.asDiagonal();
  const double top = 1.01 * (curvature.norm() + gradient.norm() / radius) + 1e-20;
  for (int damping_index = 0; damping_index < 32; ++damping_index) {
    const double damping =
        damping_index == 0 ? 0 : top / std::pow(std::sqrt(2.0), 31 - damping_index);
    const Eigen::LLT<Matrix> cholesky(curvature + damping * Matrix::Identity());
    if (cholesky.info() != Eigen::Success) continue;
    const Vector step = cholesky.solve(gradient);
    if (step.norm() <= radius) return {units.asDiagonal() * step, step.norm(), damping_index > 0};
  }
  return {};
}

Isometry3d moved_by(const Isometry3d& pose, const Vector3d& centre, const Vector& delta) {
  const Eigen::Quaterniond turn(1, delta[3] / 2, delta[4] / 2, delta[5] / 2);
  return Eigen::Translation3d(pose * centre + delta.head<3>()) * turn.normalized() *
         Eigen::Translation3d(-(pose * centre)) * pose;
}

class ReferenceSolver final : public detail::Solver {
 public:
  detail::Counts solve(const detail::VoxelMap& any_map, const detail::Job& job) override {
    const auto& map = static_cast<const ReferenceMap&>(any_map);
    const PointView source = job.source.points;
    voxpix::detail::check_on_host(source.memory, "source");
    const detail::RotationCentre centre = detail::find_rotation_centre(source);
    const std::vector<Vector3d> sample = usable_points(source, detail::Sample(source.size, true));
    const std::vector<Vector3d> all = usable_points(source, detail::Sample(source.size, false));
    const std::vector<Vector3d> checked = usable_points(source, detail::plane_sample(source.size));
    const VoxelGrid& last = map.grid(job.schedule.last_level);
    for (std::size_t guess = 0; guess < job.count; ++guess) {
      Solution& solution = job.solutions[guess] = {job.guesses[guess]};
      solution.pose.linear() = Eigen::Quaterniond(solution.pose.linear()).normalized().matrix();
      solution.centre = {centre.point.x, centre.point.y, centre.point.z};
      solution.rotation_scale = centre.rotation_scale;
      for (int level = job.schedule.first_level; level <= job.schedule.last_level; ++level) {
        climb(solution, map, level, level < job.schedule.last_level ? sample : all, job.schedule);
      }
      if (job.checks) solution.planes = last.planes(checked, solution.pose, solution.centre);
    }
    return {source.size, source.size - all.size(), map.dropped(), last.voxel_count()};
  }

 private:
  static void climb(Solution& solution, const ReferenceMap& map, int level,
                    const std::vector<Vector3d>& points, const detail::Schedule& schedule) {
    const bool coarse = level < schedule.last_level;
    const double size = map.grid(level).size();
    const double tolerance = size * (coarse ? 0.03 : schedule.tolerance);
    double radius = size / 2;
    Score here = map.grid(level).score(points, solution.pose, solution.centre);
    for (int steps = 0;; ++steps, ++solution.iterations) {
      const Proposal step = propose(here, std::max(solution.rotation_scale, 2 * size), radius);
      const Isometry3d trial = moved_by(solution.pose, solution.centre, step.delta);
      solution.settled = step.length == 0 ||
                         (step.length <= tolerance && (!step.damped || radius <= 2 * tolerance));
      if (solution.settled && coarse) solution.pose = trial;
      if (solution.settled || solution.iterations == schedule.max_iterations ||
          (coarse && steps == 25))
        break;

      const Score there = map.grid(level).score(points, trial, solution.centre);
      const double predicted = step.delta.dot(here.gradient + here.hessian * step.delta / 2);
      double gain = there.value - here.value;
      if (std::abs(gain) <= 0.02 * here.value)
        gain = step.delta.dot(here.gradient + there.gradient) / 2;
      if (gain > 0.6 * predicted) radius = std::clamp(2 * step.length, radius, size);
      if (gain <= 0.1 * predicted) radius = 0.4 * step.length;
      if (gain > 0) {
        solution.pose = trial;
        here = there;
      }
    }
    solution.score = here.value;
    solution.gradient = here.gradient;
    solution.curvature = -here.hessian;
    solution.matched = here.matched;
    solution.best_weights = here.best_weights;
  }
};

}  // namespace
}  // namespace voxpix::ndt::reference

voxpix::ndt::detail::Engine voxpix::ndt::detail::make_reference(const Parameters& parameters,
                                                                const Execution& execution) {
  check_parameters(parameters);
  return {parameters, execution, std::make_shared<reference::ReferenceMap>(parameters),
          std::make_shared<reference::ReferenceSolver>(),
          std::make_shared<reference::ReferenceFilter>()};
}
