#pragma once

#include <optional>
#include <set>

#include "measure/plan/plan.hpp"
#include "measure/records/json.hpp"
#include "measure/run/verify.hpp"
#include "measure/worker/worker.hpp"
#include "runner/channel.hpp"

namespace voxpix::harness {

/// How to run a configuration once.
struct Run {
  Mode mode = Mode::timed;
  int count = 0;  // of a check's fresh inputs, or a soak's frames
  Sampling sampling{};
  Effort effort{};
  bool has_guards = true;  // they would hide a small overrun from a sanitizer
  double give_up_ms = 0;
};

/// An input in the judging process. Every sweep, check and soak runs its variants through here.
class LoadedInput {
 public:
  /// Throws InvalidArgument for a bad file.
  explicit LoadedInput(const Input& input);

  /// A record's `input`, or else the `status` and `reason` of a failure to load.
  const Json& summary() const { return summary_; }

  std::string name_of(const Configuration& configuration) const {
    return text_of(input_) + "/" + text_of(configuration);
  }

  /// Runs in `worker`, or in this process if that is null, and judges the outputs here. The reply
  /// is part of a record. If its `status` is neither `verified` nor `wrong`, it has only a `reason`
  /// besides.
  Json run(const Configuration& configuration, const Run& run, Worker* worker);

 private:
  Json run_or_throw(const Configuration& configuration, const Run& run, Worker* worker);

  Input input_;
  std::unique_ptr<Workload> workload_;
  Json summary_;
  std::optional<SharedBases> bases_;
  std::set<std::pair<std::string, Placement>> sound_tolerances_;  // by operation
};

}  // namespace voxpix::harness
