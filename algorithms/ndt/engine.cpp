#include "ndt/engine.hpp"

#include <algorithm>
#include <string>

#include <voxpix/error.hpp>

#include "common/checks.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

/// Scores within this ratio are of equal worth.
constexpr double kClearlyBetter = 1.05;

const Parameters& checked(const Parameters& parameters) {
  check_parameters(parameters);
  return parameters;
}

void check_cloud(PointView cloud, const std::string& name) {
  voxpix::detail::check_points(cloud, name);
  if (cloud.size > kMostPoints) {
    throw InvalidArgument(name + ": more than " + std::to_string(kMostPoints) + " points");
  }
}

void check_guess(const Pose& guess) {
  const Eigen::Matrix3d turn = guess.linear();
  if (!(guess.translation().array().abs() < 1e30).all() ||
      !((turn * turn.transpose() - Eigen::Matrix3d::Identity()).norm() < 1e-2) ||
      turn.determinant() < 0) {
    throw InvalidArgument("the guess is not a finite rigid motion");
  }
}

}  // namespace

Engine::Engine(const Parameters& parameters)
    : parameters_(checked(parameters)), levels_(plan_levels(parameters)) {}

void Engine::set_target(PointView target) {
  target_size_ = 0;  // a call that throws leaves no map
  check_cloud(target, "target");
  if (target.size > 0) build(target);
  target_size_ = target.size;
}

void Engine::set_stopping(int max_iterations, double tolerance) {
  check_stopping(max_iterations, tolerance);
  parameters_.max_iterations = max_iterations;
  parameters_.tolerance = tolerance;
}

Result Engine::align(PointView source, const Pose& guess, int levels) {
  if (levels < 0 || levels > levels_.count) {
    throw InvalidArgument("levels must be from 0 to the number of voxel sizes");
  }
  const int last = (levels == 0 ? levels_.count : levels) - 1;
  Assessment found = run(source, &guess, 1, schedule(0, last, parameters_.max_iterations));

  // Voxels as large as the scene can lead away from a good guess.
  const Status status = found.result.status;
  const bool doubtful = status == Status::poor_fit || status == Status::degenerate ||
                        (status == Status::converged && found.soft_count > 0);
  if (doubtful && last > 0 && last == levels_.count - 1) {
    const int spent = found.result.iterations;
    Assessment direct = solve_finest(source, guess, parameters_.max_iterations - spent);
    direct.result.iterations += spent;
    if (direct.result.converged() && direct.result.score > kClearlyBetter * found.result.score) {
      found = direct;
    }
  }
  return with_soft_directions_tried(source, found);
}

Result Engine::search(PointView source, const std::vector<Pose>& guesses,
                      std::vector<Hypothesis>* hypotheses) {
  if (guesses.empty() || guesses.size() > kMostGuesses) {
    throw InvalidArgument("a search takes from 1 to " + std::to_string(kMostGuesses) + " guesses");
  }
  const Assessment best = run(source, guesses.data(), guesses.size(),
                              schedule(0, levels_.count - 1, parameters_.max_iterations));
  if (hypotheses != nullptr) {
    const double peak = peak_score(parameters_.voxel_sizes.back(), parameters_.outlier_ratio);
    hypotheses->resize(guesses.size());
    std::transform(solutions_.begin(), solutions_.end(), hypotheses->begin(),
                   [peak](const Solution& solution) {
                     return Hypothesis{solution.pose, peak * solution.score, solution.iterations};
                   });
  }
  return with_soft_directions_tried(source, best);
}

Evaluation Engine::evaluate(PointView source, const Pose& pose) {
  return run(source, &pose, 1, schedule(levels_.count - 1, levels_.count - 1, 0)).result;
}

Result Engine::inspect(PointView source, const Pose& pose) {
  Schedule in_place = schedule(levels_.count - 1, levels_.count - 1, 0);
  in_place.tolerance = 1;  // any step inside the trust region is shorter
  return with_soft_directions_tried(source, run(source, &pose, 1, in_place));
}

Assessment Engine::solve_finest(PointView source, const Pose& guess, int max_iterations) {
  return run(source, &guess, 1, schedule(levels_.count - 1, levels_.count - 1, max_iterations));
}

/// A direction is weak after all if a solve from one side stays there, and scores as well.
Result Engine::with_soft_directions_tried(PointView source, const Assessment& assessment) {
  constexpr int kMostSteps = 10;
  Result result = assessment.result;
  if (!result.converged() && result.status != Status::degenerate) return result;
  for (int index = 0; index < assessment.soft_count; ++index) {
    const SoftDirection& soft = assessment.soft[index];
    const auto has_rival = [&](const Pose& start) {
      const Result rival = solve_finest(source, start, kMostSteps).result;
      const Eigen::Vector3d centre = solutions_[0].centre;
      const auto gap = [&](const Pose& pose) {
        const double angle =
            Eigen::AngleAxisd(pose.linear().transpose() * result.pose.linear()).angle();
        return std::hypot((pose * centre - result.pose * centre).norm(),
                          angle * solutions_[0].lever);
      };
      return gap(rival.pose) > gap(start) / 3 && kClearlyBetter * rival.score > result.score;
    };
    if (std::none_of(soft.aside.begin(), soft.aside.end(), has_rival)) continue;
    result.status = Status::degenerate;
    result.covariance += soft.stride * soft.stride.transpose();
    result.weak_directions.conservativeResize(Eigen::NoChange, result.weak_directions.cols() + 1);
    result.weak_directions.rightCols<1>() = soft.stride.normalized();
  }
  return result;
}

Schedule Engine::schedule(int first_level, int last_level, int max_iterations) const {
  return {first_level, last_level, max_iterations, static_cast<float>(parameters_.tolerance)};
}

Assessment Engine::run(PointView source, const Pose* guesses, std::size_t count,
                       const Schedule& schedule) {
  check_cloud(source, "source");
  std::for_each(guesses, guesses + count, check_guess);
  solutions_.resize(count);
  Counts counts;
  if (source.size > 0 && target_size_ > 0) {
    counts = solve({source, schedule, guesses, solutions_.data(), count});
  } else {
    std::transform(guesses, guesses + count, solutions_.begin(),
                   [](const Pose& guess) { return Solution{guess}; });
  }
  const auto by_score = [](const Solution& a, const Solution& b) { return a.score < b.score; };
  const Solution& best = *std::max_element(solutions_.begin(), solutions_.end(), by_score);
  return assess(best, {source.size, target_size_, counts}, parameters_, schedule.last_level);
}

}  // namespace voxpix::ndt::detail
