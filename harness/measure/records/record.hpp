#pragma once

#include <string>

#include "measure/plan/plan.hpp"
#include "measure/records/json.hpp"

namespace voxpix::harness {

/// Its points, in the order of the case's, have no status yet.
Json new_record(const Input& input);

/// Adds one repeat, as LoadedInput::run gives it, to a record's point. A skip or a fault replaces
/// all samples.
void add_repeat(Json& point, const Json& reply);

/// Derives each point's median, rates and cautions, given the ceilings of the record's host. A time
/// far beyond those is refused.
void finish_record(Json& record, const Json& ceilings);

}  // namespace voxpix::harness
