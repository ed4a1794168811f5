#include "problems/ndt/judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <voxpix/error.hpp>

#include "points.hpp"
#include "problems/hash.hpp"

namespace voxpix::harness {
namespace {

constexpr std::size_t kMaxReplays = 16;
constexpr double kScoreTolerance = 1e-3;

void add_picture(const char* name, const PaddedPoints& points, const Pose& pose, Verdict& verdict) {
  for (const auto& [x, y, z] : datasets::take_evenly(view_points(points), 1500)) {
    const Eigen::Vector3d moved = pose * Eigen::Vector3d(x, y, z);
    verdict.curves[name + std::string("_x")].push_back(std::round(100 * moved.x()) / 100);
    verdict.curves[name + std::string("_y")].push_back(std::round(100 * moved.y()) / 100);
  }
}

bool passes_checks(std::optional<ndt::Status> status) {
  return status == ndt::Status::converged || status == ndt::Status::coarse;
}

bool lower_score(const Solve& one, const Solve& other) { return one.end.score < other.end.score; }

}  // namespace

PoseError PoseError::between(const Pose& one, const Pose& other) {
  const double radians =
      Eigen::Quaterniond(one.linear()).angularDistance(Eigen::Quaterniond(other.linear()));
  return {(one.translation() - other.translation()).norm(), radians * 180 / M_PI};
}

NdtJudge::NdtJudge(const NdtInput& input, const Settings& settings)
    : input_(input),
      parameters_{settings.numbers("voxel_sizes"), neighbours_named(settings.text("neighbours"))},
      accuracy_{settings.number("within_metres"), settings.number("within_degrees")},
      requires_accuracy_(settings.text("require") == "accuracy"),
      records_picture_(settings.text("curves") == "picture") {
  // Solved on loading, since `first_call` times whatever making a trial does.
  if (input_.truths.empty() && input_.task != Task::evaluate) {
    stand_in_ = replay(witness(parameters_), 0, input_.plain_guess, 0);
  }
}

NdtJudge::Witness& NdtJudge::witness(const ndt::Parameters& parameters) {
  Witness& found = witnesses_[{parameters.neighbours, parameters.voxel_sizes.size()}];
  if (!found.engine) {
    found.engine = std::make_unique<ndt::Registration>(parameters, Execution{Backend::reference});
    found.engine->set_target(view_points(input_.target));
  }
  return found;
}

const ndt::Result& NdtJudge::replay(Witness& witness, std::size_t index, const Pose& guess,
                                    int levels, bool in_search) {
  const std::size_t frame = input_.frame_of(index);
  const std::uint64_t key =
      hash_bytes(guess.data(), sizeof guess, frame << 8 | levels << 1 | (in_search ? 1 : 0));
  if (witness.answers.count(key) == 0) {
    // Unlike `align`, a search gives no start a second try.
    const PointView source = view_points(input_.sources[frame]);
    witness.answers[key] = in_search ? witness.engine->search(source, {guess})
                                     : witness.engine->align(source, guess, levels);
  }
  return witness.answers[key];
}

std::string NdtJudge::check_score(Witness& witness, std::size_t index, const Pose& pose,
                                  double score) {
  const PointView source = view_points(input_.sources[input_.frame_of(index)]);
  const double expected = witness.engine->evaluate(source, pose).score;
  if (std::abs(score - expected) <= kScoreTolerance * std::max(expected, 1.0)) return "";
  return fmt::format("its pose scores {:.6g}, not {:.6g}", expected, score);
}

/// Where the reference converges, so must the variant, to the same pose. Elsewhere rounding decides
/// which poor peak a solve ends on, so it must only own up. Of many starts, a few lie on the rim of
/// a basin, where the same is true.
void NdtJudge::compare(Witness& witness, const std::vector<Solve>& solves, Verdict& verdict) {
  const std::size_t replays = std::min(solves.size(), kMaxReplays);
  const auto all_levels = static_cast<int>(witness.engine->engine().parameters.voxel_sizes.size());
  std::size_t differing = 0;
  PoseError worst;
  for (std::size_t count = 1; count <= replays && verdict.reason.empty(); ++count) {
    const std::size_t index = count * solves.size() / replays - 1;
    const Solve& solve = solves[index];
    const ndt::Result& expected =
        replay(witness, index, solve.guess, solve.levels, input_.task == Task::search);
    const PoseError error = PoseError::between(solve.end.pose, expected.pose);
    const bool claims = passes_checks(solve.status);
    const bool settles = passes_checks(expected.status);
    const bool moved = (solve.end.iterations > 0) == (expected.iterations > 0);
    const bool agrees =
        settles ? error.within(kAgreement) && (claims || !solve.status) : moved && !claims;
    differing += agrees ? 0 : 1;
    if (settles && error.metres >= worst.metres) worst = error;
    if (solve.levels == 0 || solve.levels == all_levels) {
      verdict.reason = check_score(witness, index, solve.end.pose, solve.end.score);
    }
  }
  verdict.accuracy["from_reference_mm"] = 1e3 * worst.metres;
  verdict.accuracy["from_reference_degrees"] = worst.degrees;
  if (verdict.reason.empty() && differing > replays / 4) {
    verdict.reason = fmt::format("{} of {} solves differ from the reference's, by up to {:.3g} m",
                                 differing, replays, worst.metres);
  }
}

Pose NdtJudge::truth_of(std::size_t index) const {
  return stand_in_ ? stand_in_->pose : input_.truths[input_.frame_of(index)];
}

void NdtJudge::require_a_truth() const {
  if (!stand_in_ || stand_in_->converged()) return;
  throw Unavailable(
      fmt::format("it has no `truth`, and the reference ends as {}, so no pose can be verified",
                  to_string(stand_in_->status)));
}

void NdtJudge::measure(Role role, const std::vector<Solve>& solves, Verdict& verdict) {
  std::vector<double> metres, degrees;
  double accurate = 0, converged = 0, false_successes = 0, false_alarms = 0, iterations = 0;
  for (std::size_t index = 0; index < solves.size(); ++index) {
    const PoseError error = PoseError::between(solves[index].end.pose, truth_of(index));
    const bool claims = solves[index].status == ndt::Status::converged;
    metres.push_back(error.metres);
    degrees.push_back(error.degrees);
    const bool near = error.within(accuracy_);
    accurate += near ? 1 : 0;
    converged += claims ? 1 : 0;
    false_successes += claims && !near ? 1 : 0;
    false_alarms += near && !passes_checks(solves[index].status) ? 1 : 0;
    iterations += solves[index].end.iterations;
  }
  const auto count = static_cast<double>(solves.size());
  std::sort(metres.begin(), metres.end());
  std::sort(degrees.begin(), degrees.end());
  verdict.accuracy.insert({{"error_m", metres[solves.size() / 2]},
                           {"error_degrees", degrees[solves.size() / 2]},
                           {"accurate_share", accurate / count},
                           {"iterations", iterations / count}});
  if (solves.size() > 1) verdict.accuracy["worst_m"] = metres.back();
  if (solves[0].status && role != Role::peer)
    verdict.accuracy["converged_share"] = converged / count;
  if (solves.size() > 1 && solves[0].status) {
    verdict.accuracy["false_success_share"] = false_successes / count;
    verdict.accuracy["false_alarm_share"] = false_alarms / count;
  }
}

Verdict NdtJudge::judge(Role role, const ndt::Parameters& parameters,
                        const std::vector<Solve>& solves, const ndt::Result& last) {
  Verdict verdict;
  const auto is_finite = [](const Solve& solve) {
    return solve.end.pose.matrix().allFinite() && std::isfinite(solve.end.score);
  };
  if (input_.task == Task::evaluate) {
    verdict.reason = check_score(witness(parameters), 0, input_.guesses[0], last.score);
  } else if (!std::all_of(solves.begin(), solves.end(), is_finite)) {
    verdict.reason = "a pose or a score is not finite";
  } else if (input_.task == Task::search &&
             last.score != std::max_element(solves.begin(), solves.end(), lower_score)->end.score) {
    verdict.reason = "the result is not the best hypothesis";
  } else {
    measure(role, solves, verdict);
    if (role != Role::peer) compare(witness(parameters), solves, verdict);
    const bool must_be_accurate = role == Role::peer || requires_accuracy_;
    if (input_.task == Task::align && must_be_accurate && verdict.accuracy["accurate_share"] < 1) {
      verdict.reason = fmt::format("it ends {:.3g} m and {:.3g} degrees off",
                                   verdict.accuracy["error_m"], verdict.accuracy["error_degrees"]);
    }
    if (records_picture_) {
      add_picture("target", input_.target, Pose::Identity(), verdict);
      add_picture("before", input_.sources[0], solves[0].guess, verdict);
      add_picture("after", input_.sources[0], solves[0].end.pose, verdict);
    }
  }
  verdict.verified = verdict.reason.empty();
  return verdict;
}

}  // namespace voxpix::harness
