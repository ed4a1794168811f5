#pragma once

#include <cmath>
#include <string>

#include "measure/plan/plan.hpp"
#include "measure/records/json.hpp"
#include "measure/records/run_folder.hpp"
#include "measure/run/progress.hpp"
#include "measure/worker/worker_pool.hpp"

namespace voxpix::harness {

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  std::vector<Input> inputs_of(const Plan& plan) const {
    std::vector<Input> inputs;
    for (auto at = index; at < plan.inputs.size(); at += count) inputs.push_back(plan.inputs[at]);
    return inputs;
  }
};

/// Throws ForeignResults if `run_sweep` would refuse the folder for what it holds.
void check_resumable(const Plan& plan, const Shard& shard, const std::string& folder);

/// Measures the shard's inputs that have no record in the folder yet, and prints each point's
/// result. Returns how many inputs are left because the time was up.
std::size_t run_sweep(const Plan& plan, const Shard& shard, const std::string& folder,
                      double max_minutes = INFINITY);

/// A host's `ceilings` and `checks`. The checks send canaries through the same measuring as any
/// variant: wrong results must be caught, right ones must pass, and a cold cache must cost time.
Json examine_host(Worker& worker);

/// Measures every repeat of every configuration, going on from partial.json, which it keeps up to
/// date. Writes the record, and returns it.
Json measure_input(const Input& input, const RunFolder& folder, const Json& ceilings,
                   WorkerPool& workers, Progress& progress);

}  // namespace voxpix::harness
