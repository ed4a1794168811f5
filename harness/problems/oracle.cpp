#include "problems/oracle.hpp"

namespace voxpix::harness {

Oracle::Replay::Replay(const Task& task, const Variant& fast)
    : arrays(task), of_fast(fast.entry, task, arrays.views(), {}) {}

Evidence Oracle::ask_reference(Replay& replay, const Task& task, Seed seed) const {
  replay.arrays.prepare(seed);
  Instance(reference_.entry, task, replay.arrays.views(), {}).run();
  return replay.arrays.examine(true);
}

std::string Oracle::check(const Task& task, Seed seed,
                          const std::function<std::string(const Evidence&)>& compare) {
  Replay& replay =
      replays_.try_emplace({task.has_tolerance, task.guard_bytes}, task, fast_).first->second;
  if (seed == kBaseSeed) {
    if (!replay.base) replay.base = ask_reference(replay, task, seed);
    return compare(*replay.base);
  }
  replay.arrays.prepare(seed);
  replay.of_fast.run();
  const Evidence of_fast = replay.arrays.examine(true);
  if (trusts_fast_ && compare(of_fast).empty()) return "";
  const Evidence expected = ask_reference(replay, task, seed);
  trusts_fast_ = expected.digest == of_fast.digest && expected.arrays == of_fast.arrays;
  return compare(expected);
}

}  // namespace voxpix::harness
