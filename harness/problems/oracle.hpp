#pragma once

#include <functional>
#include <map>
#include <optional>

#include "problems/variant.hpp"
#include "runner/instance.hpp"

namespace voxpix::harness {

/// Gives the right outputs for any sample of a workload, by making its input again from the seed.
/// The reference is too slow for every sample, so a faster variant answers for most.
class Oracle {
 public:
  Oracle(const Variant& reference, const Variant& fast) : reference_(reference), fast_(fast) {}

  /// Returns the fault that `compare` finds. The reference gives the answer for the base input, for
  /// one fresh input, and for any on which the fast variant's answer shows a fault.
  std::string check(const Task& task, Seed seed,
                    const std::function<std::string(const Evidence& expected)>& compare);

 private:
  struct Replay {
    Replay(const Task& task, const Variant& fast);

    TaskArrays arrays;
    Instance of_fast;
    std::optional<Evidence> base;
  };

  Evidence ask_reference(Replay& replay, const Task& task, Seed seed) const;

  const Variant& reference_;
  const Variant& fast_;
  std::map<std::pair<bool, std::size_t>, Replay> replays_;  // by tolerance and guard
  bool trusts_fast_ = false;
};

}  // namespace voxpix::harness
