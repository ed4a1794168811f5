#include "measure/run/verify.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include <voxpix/error.hpp>

#include "runner/arrays.hpp"
#include "runner/sampler.hpp"

namespace voxpix::harness {
namespace {

/// Even a large input gets this many, and it gets no more once this time has passed.
constexpr int kMinSamples = 3;
constexpr double kPatienceSeconds = 2;

bool has_its_outputs(const Task& task, const Evidence& evidence) {
  for (std::size_t index = 0; index < task.arrays.size(); ++index) {
    if (task.arrays[index].is_kept && evidence.arrays[index].empty()) return false;
  }
  return true;
}

std::string name_of(const Evidence& evidence) {
  return fmt::format("on {} input (seed {})",
                     is_unrelated(evidence.seed) ? "an unrelated" : "a fresh", evidence.seed);
}

/// Answers that cost no work.
enum class Shortcut { zeros, poison, guess, last_answer };

Evidence take_shortcut(Shortcut shortcut, const Task& task, TaskArrays& arrays, Seed seed,
                       const Evidence& base) {
  arrays.prepare(seed);
  const char* guesses = nullptr;
  for (std::size_t index = 0; index < task.arrays.size(); ++index) {
    const ArraySpec& spec = task.arrays[index];
    char* rows = arrays.first_row<char>(index);
    if (spec.content == Content::guesses) guesses = rows;
    if (!spec.is_kept) continue;
    if (shortcut == Shortcut::guess && guesses != nullptr)
      std::copy_n(guesses, spec.base_bytes(), rows);
    for (std::size_t row = 0; shortcut == Shortcut::zeros && row < spec.rows(); ++row) {
      std::fill_n(rows + row * spec.pitch, spec.row_bytes, 0);
    }
  }
  Evidence evidence = arrays.examine(true);
  if (shortcut == Shortcut::last_answer) evidence.arrays = base.arrays;
  return evidence;
}

}  // namespace

void require_that_shortcuts_fail(Workload& workload, const Task& task, const Evidence& base) {
  TaskArrays arrays(task);
  for (const auto& each : {std::pair(Shortcut::zeros, "an answer of zeros"),
                           {Shortcut::poison, "no answer at all"},
                           {Shortcut::guess, "the guess"},
                           {Shortcut::last_answer, "the last answer"}}) {
    const auto passes = [&](Seed seed) {
      return workload.judge(task, take_shortcut(each.first, task, arrays, seed, base))
          .fault.empty();
    };
    if (passes(2) && passes(4) && passes(6)) {
      throw Unavailable(fmt::format(
          "{} would pass this case's tolerance too, so it ranks no variant that needs one",
          each.second));
    }
  }
}

Verification verify(Workload& workload, const Task& task, const std::vector<Evidence>& evidence,
                    const Effort& effort) {
  Verification result{workload.judge(task, evidence[0]), evidence[0].is_timed ? 1 : 0};
  std::string& fault = result.verdict.fault;
  std::vector<const Evidence*> fresh;
  for (const Evidence& each : evidence) {
    if (wrote_outside(task, each)) fault = kWroteOutside;
    if (each.input_changed) fault = kChangedInput;
    if (each.seed != kBaseSeed && has_its_outputs(task, each)) fresh.push_back(&each);
  }
  if (!fault.empty()) return result;

  std::shuffle(fresh.begin(), fresh.end(), std::mt19937(std::random_device()()));
  const auto unrelated =
      std::stable_partition(fresh.begin(), fresh.end(),
                            [](const Evidence* each) { return is_unrelated(each->seed); }) -
      fresh.begin();
  const Stopwatch watch;
  int judged = 0, near_misses = 0;
  std::string first_miss;
  for (const Evidence* each : fresh) {
    const int wanted = watch.seconds() < kPatienceSeconds ? effort.samples : kMinSamples;
    if (judged - unrelated >= wanted && watch.seconds() >= effort.seconds) break;
    const Verdict verdict = workload.judge(task, *each);
    ++judged;
    result.judged += each->is_timed ? task.samples_a_run() : 0;
    if (verdict.fault.empty()) continue;
    if (!verdict.is_near_miss) {
      fault = name_of(*each) + ": " + verdict.fault;
      return result;
    }
    if (near_misses++ == 0) first_miss = name_of(*each) + ": " + verdict.fault;
  }
  if (near_misses > 0) result.verdict.accuracy["missed_share"] = 1.0 * near_misses / judged;
  // So few cannot move a median far. Two may be chance, but must not be what the median shows.
  int excused = std::max(2, judged / 4);
  if (task.has_tolerance) excused = std::min(excused, (judged - 1) / 2);
  if (near_misses > excused) {
    fault = fmt::format("{} of {} other inputs fail; {}", near_misses, judged, first_miss);
  }
  return result;
}

}  // namespace voxpix::harness
