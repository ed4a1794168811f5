#pragma once

#include "problems/lcm/answer.hpp"
#include "runner/arrays.hpp"

namespace voxpix::lcm {

/// For a variant that computes our contrast map. Its thresholds must be within 1 part in 10^5 of
/// those in `answers`, and its bits or targets exactly those of that map above its own threshold.
/// `arrays` is the task's, prepared for the sample's seed. `truth` may be empty.
harness::Verdict judge_exactly(const harness::Task& task, const harness::Evidence& found,
                               const std::vector<FrameAnswer>& answers,
                               const std::vector<Findings>& truth, harness::TaskArrays& arrays);

/// What a detector by another method must reach.
struct Bar {
  double pd;
  double fa_per_million;
};

/// For the masks of the operation `lcm`. `truth` is the base input's, and moves as the frames did.
harness::Verdict judge_by_labels(const harness::Task& task, const harness::Evidence& found,
                                 const std::vector<Findings>& truth, const Bar& bar);

}  // namespace voxpix::lcm
