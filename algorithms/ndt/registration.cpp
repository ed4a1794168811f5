#include <voxpix/ndt.hpp>

#include <algorithm>
#include <string>

#include "common/checks.hpp"
#include "common/float_environment.hpp"
#include "ndt/assessment.hpp"
#include "ndt/engine.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt {
namespace {

using namespace detail;
using voxpix::detail::DefaultFloatEnvironment;

/// Scores within this ratio are of equal worth.
constexpr double kClearlyBetter = 1.05;

void check_count(std::size_t points, const char* name) {
  if (points <= kMaxPoints) return;
  throw InvalidArgument(std::string(name) + ": more than " + std::to_string(kMaxPoints) +
                        " points");
}

void check_cloud(PointView cloud, const char* name) {
  voxpix::detail::check_points(cloud, name);
  check_count(cloud.size, name);
}

int finest_level(const Engine& engine) {
  return static_cast<int>(engine.parameters.voxel_sizes.size()) - 1;
}

Schedule coarse_to_fine(const Engine& engine, int last_level) {
  return {0, last_level, engine.parameters.max_iterations,
          static_cast<float>(engine.parameters.tolerance)};
}

Schedule finest_only(const Engine& engine, int max_iterations) {
  return {finest_level(engine), finest_level(engine), max_iterations,
          static_cast<float>(engine.parameters.tolerance)};
}

/// Solves from each guess, and assesses the solution with the highest score.
Assessment solve_and_assess(Engine& engine, PointView source, const Schedule& schedule,
                            const Pose* guesses, std::size_t count = 1) {
  check_cloud(source, "source");
  std::for_each(guesses, guesses + count, check_guess);
  std::vector<Solution>& solutions = engine.solutions;
  solutions.resize(count);
  Counts counts;
  if (source.size > 0 && engine.target_size > 0) {
    counts =
        engine.solver->solve(*engine.map, {source, schedule, guesses, solutions.data(), count});
  } else {
    std::transform(guesses, guesses + count, solutions.begin(),
                   [](const Pose& guess) { return Solution{guess}; });
  }
  const auto by_score = [](const Solution& a, const Solution& b) { return a.score < b.score; };
  return assess(*std::max_element(solutions.begin(), solutions.end(), by_score),
                {source.size, engine.target_size, counts}, engine.parameters, schedule.last_level);
}

bool is_doubtful(const Assessment& found) {
  return found.status == Status::poor_fit || found.status == Status::degenerate ||
         (found.converged() && found.soft_count > 0);
}

/// Voxels as large as the scene can lead away from a good guess.
void retry_at_finest_level(Engine& engine, PointView source, const Pose& guess, Assessment& found) {
  const int iterations_left = engine.parameters.max_iterations - found.iterations;
  Assessment direct =
      solve_and_assess(engine, source, finest_only(engine, iterations_left), &guess);
  direct.iterations += found.iterations;
  if (direct.converged() && direct.score > kClearlyBetter * found.score) found = direct;
}

/// Whether a solve from `start`, which lies to one side of `found`, stays there and scores as well.
bool has_second_peak(Engine& engine, PointView source, const Result& found, const Pose& start) {
  constexpr int kMaxSteps = 10;
  const Assessment other = solve_and_assess(engine, source, finest_only(engine, kMaxSteps), &start);
  const Solution& solution = engine.solutions[0];
  const auto gap = [&](const Pose& pose) {
    const double angle = Eigen::AngleAxisd(pose.linear().transpose() * found.pose.linear()).angle();
    return std::hypot((pose * solution.centre - found.pose * solution.centre).norm(),
                      angle * solution.rotation_scale);
  };
  return gap(other.pose) > gap(start) / 3 && kClearlyBetter * other.score > found.score;
}

/// A soft direction is weak if there is a second peak on either side.
void probe_soft_directions(Engine& engine, PointView source, Assessment& found) {
  if (!found.converged() && found.status != Status::degenerate) return;
  const auto is_peak = [&](const Pose& start) {
    return has_second_peak(engine, source, found, start);
  };
  for (int index = 0; index < found.soft_count; ++index) {
    const SoftDirection& soft = found.soft[index];
    if (std::none_of(soft.aside.begin(), soft.aside.end(), is_peak)) continue;
    found.status = Status::degenerate;
    found.covariance += soft.stride * soft.stride.transpose();
    found.weak_directions.conservativeResize(Eigen::NoChange, found.weak_directions.cols() + 1);
    found.weak_directions.rightCols<1>() = soft.stride.normalized();
  }
}

}  // namespace

Registration::Registration(Engine&& engine) : engine_(std::make_unique<Engine>(std::move(engine))) {
  engine_->solutions.reserve(1);
}

Registration::Registration(Registration&&) noexcept = default;
Registration& Registration::operator=(Registration&&) noexcept = default;
Registration::~Registration() = default;

void Registration::set_target(PointView target) {
  const DefaultFloatEnvironment floats;
  engine_->target_size = 0;  // a call that throws leaves no map
  check_cloud(target, "target");
  if (target.size > 0) engine_->map->build(target);
  engine_->target_size = target.size;
}

void Registration::set_stopping(int max_iterations, double tolerance) {
  const DefaultFloatEnvironment floats;
  check_stopping(max_iterations, tolerance);
  engine_->parameters.max_iterations = max_iterations;
  engine_->parameters.tolerance = tolerance;
}

Result Registration::align(PointView source, const Pose& guess, int levels) {
  const DefaultFloatEnvironment floats;
  Engine& engine = *engine_;
  const int finest = finest_level(engine);
  if (levels < 0 || levels > finest + 1) {
    throw InvalidArgument("levels must be from 0 to the number of voxel sizes");
  }
  const int last = levels == 0 ? finest : levels - 1;

  Assessment found = solve_and_assess(engine, source, coarse_to_fine(engine, last), &guess);
  if (is_doubtful(found) && last == finest && finest > 0) {
    retry_at_finest_level(engine, source, guess, found);
  }
  probe_soft_directions(engine, source, found);
  return found;
}

Result Registration::search(PointView source, const std::vector<Pose>& guesses,
                            std::vector<Hypothesis>* hypotheses) {
  const DefaultFloatEnvironment floats;
  Engine& engine = *engine_;
  if (guesses.empty() || guesses.size() > kMaxGuesses) {
    throw InvalidArgument("a search takes from 1 to " + std::to_string(kMaxGuesses) + " guesses");
  }
  Assessment best = solve_and_assess(engine, source, coarse_to_fine(engine, finest_level(engine)),
                                     guesses.data(), guesses.size());
  if (hypotheses != nullptr) {
    const Parameters& parameters = engine.parameters;
    const double peak = peak_score(parameters.voxel_sizes.back(), parameters.outlier_ratio);
    hypotheses->resize(guesses.size());
    std::transform(engine.solutions.begin(), engine.solutions.end(), hypotheses->begin(),
                   [peak](const Solution& solution) {
                     return Hypothesis{solution.pose, peak * solution.score, solution.iterations};
                   });
  }
  probe_soft_directions(engine, source, best);
  return best;
}

Evaluation Registration::evaluate(PointView source, const Pose& pose) {
  const DefaultFloatEnvironment floats;
  return solve_and_assess(*engine_, source, finest_only(*engine_, 0), &pose);
}

Result Registration::inspect(PointView source, const Pose& pose) {
  const DefaultFloatEnvironment floats;
  Schedule in_place = finest_only(*engine_, 0);
  in_place.tolerance = 1;  // any step inside the trust region is shorter
  Assessment found = solve_and_assess(*engine_, source, in_place, &pose);
  probe_soft_directions(*engine_, source, found);
  return found;
}

void Registration::reserve(std::size_t target_points, std::size_t source_points,
                           std::size_t stride) {
  check_count(target_points, "target");
  check_count(source_points, "source");
  voxpix::detail::check_cloud_size(std::max(target_points, source_points), stride, "points");
  engine_->target_size = 0;
  engine_->map->reserve(target_points, stride);
  engine_->solver->reserve(source_points, stride);
}

void Registration::set_stream(Stream stream) {
  engine_->solver->set_stream(stream);
  engine_->execution.stream = stream;
}

const Execution& Registration::execution() const { return engine_->execution; }

}  // namespace voxpix::ndt
