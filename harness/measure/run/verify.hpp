#pragma once

#include "problems/problem.hpp"

namespace voxpix::harness {

/// The faults that no tolerance excuses.
inline const std::string kWroteOutside = "it wrote outside its output";
inline const std::string kChangedInput = "it changed its input";

struct Verification {
  Verdict verdict;  // on the base input, with the first fault of any sample
  int judged = 0;   // timed samples
};

/// How many of the fresh samples to judge. All get their turn while `seconds` last.
struct Effort {
  int samples = 30;
  double seconds = 0;
};

/// Judges the base input, which is first, every unrelated input, and a random share of the others.
Verification verify(Workload& workload, const Task& task, const std::vector<Evidence>& evidence,
                    const Effort& effort);

/// Throws Unavailable if the task's tolerance is so wide that a shortcut would pass it too. `base`
/// is a right answer to the base input.
void require_that_shortcuts_fail(Workload& workload, const Task& task, const Evidence& base);

}  // namespace voxpix::harness
