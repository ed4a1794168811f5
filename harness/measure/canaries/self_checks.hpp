#pragma once

#include <nlohmann/json_fwd.hpp>

#include "measure/worker/worker.hpp"

namespace voxpix::harness {

/// A host's `ceilings` and `checks`. The checks send canaries through the same measuring as any
/// variant: wrong results must be caught, right ones must pass, and a cold cache must cost time.
nlohmann::ordered_json examine_host(Worker& worker);

}  // namespace voxpix::harness
