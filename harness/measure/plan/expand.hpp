#pragma once

#include <vector>

#include "measure/plan/node.hpp"
#include "measure/plan/plan.hpp"

// The two halves of a case, each from the case's node.
namespace voxpix::harness {

/// Those of `plugins` that are for this problem join in, whatever variants the case names.
std::vector<Configuration> expand_configurations(const Node& node, const Problem& problem,
                                                 const Names& plugins, const Selection& selection);

/// Fails, before it expands anything large, if there are more than `most`. Leaves `of` empty.
std::vector<Input> expand_inputs(const Node& node, const Case& of, double most);

}  // namespace voxpix::harness
