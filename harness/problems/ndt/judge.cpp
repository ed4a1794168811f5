#include "problems/ndt/judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <voxpix/error.hpp>

#include "ndt/plan.hpp"
#include "problems/hash.hpp"
#include "problems/ndt/variants.hpp"
#include "problems/picture.hpp"
#include "runner/motion.hpp"

namespace voxpix::harness {
namespace {

constexpr std::size_t kBaseReplays = 16;
constexpr std::size_t kFreshReplays = 4;
/// The stated accuracy is for the base input, and others scatter about it.
constexpr double kFreshAllowance = 2;
constexpr double kScoreTolerance = 1e-3;

bool passes_checks(std::optional<ndt::Status> status) {
  return status == ndt::Status::converged || status == ndt::Status::coarse;
}

bool is_rigid(const Pose& pose, const double* rows) {
  return PoseRows::Map(rows).allFinite() && pose.linear().isUnitary(1e-3) &&
         pose.linear().determinant() > 0;
}

}  // namespace

PoseError PoseError::between(const Pose& one, const Pose& other) {
  const double radians =
      Eigen::Quaterniond(one.linear()).angularDistance(Eigen::Quaterniond(other.linear()));
  return {(one.translation() - other.translation()).norm(), radians * 180 / M_PI};
}

NdtJudge::NdtJudge(const NdtInput& input, const Settings& settings)
    : input_(input),
      parameters_(ndt_parameters(settings)),
      accuracy_{settings.number("within_metres"), settings.number("within_degrees")},
      requires_accuracy_(settings.text("require") == "accuracy"),
      records_picture_(settings.text("curves") == "picture") {}

Pose NdtJudge::truth(std::size_t frame) {
  if (!input_.truths.empty()) return input_.truths[frame];
  if (!stand_in_) {
    stand_in_ = replay(Backend::reference,
                       {kBaseSeed,
                        kBaseSeed,
                        view_points(input_.target),
                        {view_points(input_.sources[0])},
                        parameters_,
                        {{input_.plain_guess, 0, {}, ndt::Status::converged}}},
                       0);
  }
  if (stand_in_->converged()) return stand_in_->pose;
  throw Unavailable(
      fmt::format("it has no `truth`, and the reference ends as {}, so no pose can be verified",
                  to_string(stand_in_->status)));
}

NdtJudge::Sample NdtJudge::read(const Task& task, const Evidence& found) {
  const bool moves_target = task.spread.target_step_metres > 0;
  Sample sample{found.seed, moves_target ? found.seed : kBaseSeed, {}, {}, parameters_, {}};
  const auto* details = kept_rows<SolveDetails>(task, found, kDetails);
  for (std::size_t at = 0; at < input_.solves(); ++at) {
    Solve& solve = sample.solves.emplace_back(Solve{
        input_.guesses[0], 0, {load_pose(kept_rows<double>(task, found, kPoses) + 16 * at)}, {}});
    if (details == nullptr) continue;
    solve.guess = load_pose(details[at].guess);
    solve.levels = static_cast<int>(details[at].levels);
    solve.end.score = details[at].score;
    solve.end.iterations = static_cast<int>(details[at].iterations);
    if (details[at].status >= 0) solve.status = static_cast<ndt::Status>(details[at].status);
  }
  if (details == nullptr) return sample;

  std::vector<double>& sizes = sample.in_effect.voxel_sizes;
  sizes.erase(sizes.begin(),
              sizes.end() - std::clamp<std::size_t>(details->voxel_sizes, 1, sizes.size()));
  sample.in_effect.neighbours = static_cast<ndt::Neighbours>(details->neighbours);
  TaskArrays& arrays = arrays_.try_emplace(moves_target, task).first->second;
  arrays.prepare(found.seed);
  const auto cloud = [&](std::size_t index) {
    return PointView{arrays.first_row<float>(index), task.arrays[index].rows(),
                     task.arrays[index].pitch};
  };
  sample.target = cloud(kTarget);
  sample.sources = {cloud(kSource)};
  for (std::size_t index = kLaterSources; index < task.arrays.size(); ++index)
    sample.sources.push_back(cloud(index));
  // Only a drive makes its own guesses.
  for (std::size_t at = 0; at < input_.guesses.size(); ++at) {
    sample.solves[at].guess = load_pose(arrays.first_row<double>(kGuesses) + 16 * at);
  }
  if (input_.task == NdtTask::evaluate) sample.solves[0].end.pose = sample.solves[0].guess;
  return sample;
}

NdtJudge::Replayer& NdtJudge::replayer(Backend backend, const Sample& sample) {
  const std::tuple key(backend, sample.in_effect.neighbours, sample.in_effect.voxel_sizes.size());
  if (replayers_.count(key) == 0)
    replayers_.emplace(key, Replayer{ndt::Registration(sample.in_effect, {backend})});
  Replayer& found = replayers_.at(key);
  if (std::exchange(found.target_seed, sample.target_seed) != sample.target_seed) {
    found.registration.set_target(sample.target);
  }
  return found;
}

ndt::Result NdtJudge::replay(Backend backend, const Sample& sample, std::size_t index) {
  Replayer& by = replayer(backend, sample);
  const Solve& solve = sample.solves[index];
  const std::size_t frame = input_.frame_of(index);
  const auto solve_again = [&] {
    // Unlike `align`, a search gives no start a second try.
    return solve.status ? by.registration.align(sample.sources[frame], solve.guess, solve.levels)
                        : by.registration.search(sample.sources[frame], {solve.guess});
  };
  if (sample.seed != kBaseSeed) return solve_again();
  const std::uint64_t key = hash_bytes(solve.guess.data(), sizeof solve.guess,
                                       frame << 8 | solve.levels << 1 | (solve.status ? 1 : 0));
  if (by.answers.count(key) == 0) by.answers[key] = solve_again();
  return by.answers[key];
}

std::string NdtJudge::check_score(Backend backend, const Sample& sample, std::size_t index) {
  const ndt::Hypothesis& end = sample.solves[index].end;
  const PointView source = sample.sources[input_.frame_of(index)];
  const double expected = replayer(backend, sample).registration.evaluate(source, end.pose).score;
  if (std::abs(end.score - expected) <= kScoreTolerance * std::max(expected, 1.0)) return "";
  return fmt::format("its pose scores {:.6g}, not {:.6g}", expected, end.score);
}

/// Where the reference converges, so must the variant, to the same pose. Elsewhere rounding decides
/// which poor peak a solve ends on, so it must only own up. Of many starts, a few lie on the rim of
/// a basin, where the same is true.
Verdict NdtJudge::compare(Backend backend, const Sample& sample) {
  // Rounding can carry a point into the next voxel, which shows in a small cloud's score.
  if (input_.task == NdtTask::evaluate) return {check_score(backend, sample, 0), true};
  const std::size_t solves = sample.solves.size();
  const std::size_t replays =
      std::min(solves, sample.seed == kBaseSeed ? kBaseReplays : kFreshReplays);
  std::size_t differing = 0;
  std::string how;
  PoseError worst;
  for (std::size_t count = 1; count <= replays; ++count) {
    const std::size_t index = (count * solves / replays - 1 + mix(sample.seed) % solves) % solves;
    const Solve& solve = sample.solves[index];
    const ndt::Result expected = replay(backend, sample, index);
    const PoseError error = PoseError::between(solve.end.pose, expected.pose);
    const bool claims = passes_checks(solve.status);
    const bool settles = passes_checks(expected.status);
    if (settles && error.metres >= worst.metres) worst = error;
    std::string difference;
    if (settles && !error.within(kAgreement)) {
      difference = fmt::format("ends {:.3g} m and {:.3g} degrees from its pose", error.metres,
                               error.degrees);
    } else if (solve.status && claims != settles) {
      difference = fmt::format("has the status {}, and not {}", to_string(*solve.status),
                               to_string(expected.status));
    } else if (!settles && (solve.end.iterations > 0) != (expected.iterations > 0)) {
      difference =
          fmt::format("takes {} steps, and not {}", solve.end.iterations, expected.iterations);
    }
    if (!difference.empty() && differing++ == 0) how = difference;
    if (solve.levels != 0 && solve.levels != static_cast<int>(sample.in_effect.voxel_sizes.size()))
      continue;
    if (const std::string fault = check_score(backend, sample, index); !fault.empty())
      return {fault, true};
  }
  Verdict verdict{
      "",
      true,
      {{"from_reference_mm", 1e3 * worst.metres}, {"from_reference_degrees", worst.degrees}}};
  if (differing > replays / 4) {
    verdict.fault = fmt::format("{} of {} solves differ from the reference's; the first {}",
                                differing, replays, how);
  }
  return verdict;
}

Figures NdtJudge::measure(const Task& task, const Sample& sample) {
  const Variation variation(task.spread, sample.seed);
  const Pose before = to_pose(variation.target).inverse(), after = to_pose(variation.source);
  const double allowance = sample.seed == kBaseSeed ? 1 : kFreshAllowance;
  const std::vector<Solve>& solves = sample.solves;
  std::vector<double> metres, degrees;
  double accurate = 0, converged = 0, false_successes = 0, false_alarms = 0, iterations = 0;
  for (std::size_t index = 0; index < solves.size(); ++index) {
    const PoseError error =
        PoseError::between(before * solves[index].end.pose * after, truth(input_.frame_of(index)));
    const bool claims = solves[index].status == ndt::Status::converged;
    metres.push_back(error.metres);
    degrees.push_back(error.degrees);
    const bool near = error.within({allowance * accuracy_.metres, allowance * accuracy_.degrees});
    accurate += near ? 1 : 0;
    converged += claims ? 1 : 0;
    false_successes += claims && !near ? 1 : 0;
    false_alarms += near && !passes_checks(solves[index].status) ? 1 : 0;
    iterations += solves[index].end.iterations;
  }
  const auto count = static_cast<double>(solves.size());
  std::sort(metres.begin(), metres.end());
  std::sort(degrees.begin(), degrees.end());
  Figures figures = {{"error_m", metres[solves.size() / 2]},
                     {"error_degrees", degrees[solves.size() / 2]},
                     {"accurate_share", accurate / count}};
  if (input_.truths.empty()) figures["against_reference"] = 1;
  if (!task.has_tolerance) figures["iterations"] = iterations / count;
  if (solves.size() > 1) figures["worst_m"] = metres.back();
  if (solves[0].status) figures["converged_share"] = converged / count;
  if (solves.size() > 1 && solves[0].status) {
    figures["false_success_share"] = false_successes / count;
    figures["false_alarm_share"] = false_alarms / count;
  }
  return figures;
}

/// A point is counted with one voxel, and a solve's evaluations before its last as samples.
Work NdtJudge::work(const Task& task, const Sample& sample) const {
  constexpr double kBytesAScore = 16 + 36, kOperationsAScore = 200, kOperationsATally = 24;
  Work work{0, 0, static_cast<double>(bytes_of(input_.target))};
  for (std::size_t at = 0; at < sample.solves.size(); ++at) {
    const double points = input_.sources[input_.frame_of(at)].size();
    const double scores =
        points + 1.0 * ndt::detail::Sample(points, true).size * sample.solves[at].end.iterations;
    work.bytes += kBytesAScore * scores;
    work.operations += kOperationsAScore * scores;
  }
  for (const PaddedPoints& source : input_.sources) work.link_bytes += bytes_of(source);
  if (task.placement != Placement::resident) {
    work.bytes += bytes_of(input_.target);
    work.operations +=
        kOperationsATally * sample.in_effect.voxel_sizes.size() * input_.target.size();
  }
  return work;
}

Verdict NdtJudge::judge(const Task& task, const Evidence& found) {
  const auto* details = kept_rows<SolveDetails>(task, found, kDetails);
  double best = -HUGE_VAL;
  for (std::size_t at = 0; at < input_.solves(); ++at) {
    const double* rows = kept_rows<double>(task, found, kPoses) + 16 * at;
    if (!is_rigid(load_pose(rows), rows)) return {"a pose is not finite, or is no rigid motion"};
    if (details == nullptr) continue;
    if (!std::isfinite(details[at].score)) return {"a score is not finite"};
    best = std::max(best, details[at].score);
  }
  if (input_.task == NdtTask::search && details[input_.solves()].score != best) {
    return {"the result is not the best hypothesis"};
  }

  const Sample sample = read(task, found);
  const bool is_base = found.seed == kBaseSeed;
  Verdict verdict{"", true};
  if (!task.has_tolerance) {
    // `cpu` answers for most fresh inputs. The reference checks it once, and settles any fault.
    const bool agrees_with_cpu = !is_base && compare(Backend::cpu, sample).fault.empty();
    if (!agrees_with_cpu || !trusts_cpu_) verdict = compare(Backend::reference, sample);
    trusts_cpu_ = trusts_cpu_ || (agrees_with_cpu && verdict.fault.empty());
  }
  verdict.work = work(task, sample);
  if (input_.task == NdtTask::evaluate) return verdict;

  verdict.accuracy.merge(measure(task, sample));
  const bool must_be_accurate = task.has_tolerance || requires_accuracy_;
  if (input_.task == NdtTask::align && must_be_accurate && verdict.accuracy["accurate_share"] < 1) {
    verdict.fault = fmt::format("it ends {:.3g} m and {:.3g} degrees off",
                                verdict.accuracy["error_m"], verdict.accuracy["error_degrees"]);
  }
  if (is_base && records_picture_) {
    add_picture("target", view_points(input_.target), Pose::Identity(), verdict);
    add_picture("before", view_points(input_.sources[0]), sample.solves[0].guess, verdict);
    add_picture("after", view_points(input_.sources[0]), sample.solves[0].end.pose, verdict);
  }
  return verdict;
}

}  // namespace voxpix::harness
