#pragma once

#include <vector>

#include "problems/lcm/frames.hpp"
#include "problems/lcm/score.hpp"
#include "problems/problem.hpp"

namespace voxpix::lcm {

struct Input {
  std::vector<Batch> batches;
  std::vector<Findings> truth;  // for each frame of each batch in turn; empty if there is none
};

/// Generated frames make one batch. Files differ in size, so each is a batch of its own.
Input load_input(const harness::Settings& settings);

Parameters parameters_of(const harness::Settings& settings);

std::unique_ptr<harness::Workload> load_workload(const harness::Settings& settings);

}  // namespace voxpix::lcm
