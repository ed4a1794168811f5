#include "ndt/alignment.hpp"

#include <algorithm>
#include <tuple>

#include "ndt/parameters.hpp"

namespace voxpix::ndt::detail {
namespace {

/// Scores within this ratio are of equal worth.
constexpr double kClearlyBetter = 1.05;

}  // namespace

Result Alignment::to_world(const Assessment& found) const {
  Result result = found.result;
  result.pose = target_.frame.to_world(result.pose);
  return result;
}

Schedule Alignment::coarse_to_fine() const {
  const Parameters& given = parameters();
  return {0, engine_.finest_level(), given.max_iterations, static_cast<float>(given.tolerance)};
}

Schedule Alignment::finest_only(int max_steps) const {
  const auto [first, last, steps, tolerance] = coarse_to_fine();
  return {last, last, std::min(steps, max_steps), tolerance};
}

const std::vector<Solution>& Alignment::solve(const Schedule& schedule, const Pose* guesses,
                                              std::size_t count, bool checks) {
  std::vector<Solution>& solutions =
      count > kMaxCheckedGuesses ? engine_.searched : engine_.solutions;
  solutions.resize(count);
  level_ = schedule.last_level;
  if (source_.points.size > 0 && target_.target_size > 0) {
    counts_ = engine_.solver->solve(*target_.map,
                                    {source_, schedule, guesses, solutions.data(), count, checks});
    source_.points.size = counts_.source_size;
    source_.size_on_device = nullptr;
  } else {
    counts_ = {source_.points.size};
    std::transform(guesses, guesses + count, solutions.begin(),
                   [](const Pose& guess) { return Solution{guess}; });
  }
  return solutions;
}

Assessment Alignment::assess(const Solution& solution) const {
  return {solution, counts_, target_.target_size, parameters(), level_};
}

Assessment Alignment::solve_and_assess(const Schedule& schedule, const Pose& guess) {
  return assess(solve(schedule, &guess, 1).front());
}

Assessment Alignment::search(const std::vector<Pose>& guesses,
                             std::vector<Hypothesis>* hypotheses) {
  engine_.starts.resize(guesses.size());
  std::transform(guesses.begin(), guesses.end(), engine_.starts.begin(),
                 [&](const Pose& guess) { return to_local(guess); });
  const std::vector<Solution>& ends =
      solve(coarse_to_fine(), engine_.starts.data(), guesses.size(), false);
  if (hypotheses != nullptr) {
    const double peak = peak_score(parameters().voxel_sizes.back(), parameters().outlier_ratio);
    hypotheses->resize(ends.size());
    std::transform(ends.begin(), ends.end(), hypotheses->begin(), [&](const Solution& end) {
      return Hypothesis{target_.frame.to_world(end.pose), peak * end.score, end.iterations};
    });
  }
  const auto by_score = [](const Solution& a, const Solution& b) { return a.score < b.score; };
  Solution best = *std::max_element(ends.begin(), ends.end(), by_score);
  best.planes = solve(finest_only(0), &best.pose, 1).front().planes;
  Assessment found = assess(best);
  look_further(found);
  return found;
}

void Alignment::look_further(Assessment& found, const Pose* guess) {
  const Uncertainty& doubt = found.uncertainty;
  const Status status = found.result.status;
  const int soft_count = is_placed(status) ? doubt.soft_count() : 0;
  const int steps_left = parameters().max_iterations - found.result.iterations;
  const bool is_doubtful =
      status == Status::poor_fit || status == Status::degenerate || soft_count > 0;
  const bool retries = guess != nullptr && is_doubtful && steps_left > 0;

  std::array<Pose, kMaxCheckedGuesses> starts;
  int count = 0;
  for (; count < 2 * soft_count; ++count) starts[count] = doubt.soft(count / 2).aside[count % 2];
  if (retries) starts[count++] = *guess;
  if (count == 0) return;
  const int steps = retries ? std::min(steps_left, kMaxNearSteps) : kMaxNearSteps;
  const std::vector<Solution>& ends = solve(finest_only(steps), starts.data(), count);

  const auto is_peak = [&](int at) { return is_second_peak(assess(ends[at]), starts[at], found); };
  for (int index = 0; index < soft_count; ++index) {
    if (is_peak(2 * index) || is_peak(2 * index + 1)) found.add_weak(doubt.soft(index).direction);
  }
  if (!retries) return;
  Assessment direct = assess(ends.back());
  if (!is_better(direct, found)) return;
  direct.result.iterations += found.result.iterations;
  look_further(direct);
  if (is_better(direct, found)) found = direct;
}

/// How far two poses put a typical point apart.
double Alignment::gap(const Pose& first, const Pose& second) const {
  const Solution& any = engine_.solutions[0];
  const double angle = Eigen::AngleAxisd(first.linear().transpose() * second.linear()).angle();
  return std::hypot((first * any.centre - second * any.centre).norm(), angle * any.rotation_scale);
}

/// Whether a solve from `start`, to one side of `found`, has stayed there and fits as well.
bool Alignment::is_second_peak(const Assessment& other, const Pose& start,
                               const Assessment& found) const {
  const Pose& peak = found.result.pose;
  return gap(other.result.pose, peak) > gap(start, peak) / 3 &&
         kClearlyBetter * other.result.score > found.result.score;
}

/// The same pose does not get a second chance at the checks.
bool Alignment::is_better(const Assessment& other, const Assessment& found) const {
  constexpr double kSamePose = 0.2;  // in voxel sizes
  return other.result.converged() &&
         gap(other.result.pose, found.result.pose) > kSamePose * parameters().voxel_sizes.back() &&
         (!found.result.converged() || other.result.score > kClearlyBetter * found.result.score);
}

void share_map(Engine& engine, std::shared_ptr<const Map> map) {
  if (map == nullptr) throw InvalidArgument("map: the pointer is null");
  const auto voxels = [](const Parameters& p) {
    return std::tie(p.voxel_sizes, p.neighbours, p.outlier_ratio, p.min_voxel_points);
  };
  if (voxels(map->parameters()) != voxels(engine.parameters)) {
    throw InvalidArgument(
        "map: its voxel sizes, neighbours, outlier ratio or points a voxel are not this object's; "
        "build this object with the map's parameters");
  }
  const Execution &theirs = map->execution(), &ours = engine.execution;
  if (engine.filter == nullptr || theirs.backend != ours.backend ||
      (ours.backend == Backend::cuda && theirs.device != ours.device)) {
    throw InvalidArgument("map: it is of another backend or GPU than this object");
  }
  engine.shared_map = std::move(map);
}

}  // namespace voxpix::ndt::detail
