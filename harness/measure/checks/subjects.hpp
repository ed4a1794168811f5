#pragma once

#include <string>
#include <vector>

#include "measure/plan/plan.hpp"

namespace voxpix::harness {

/// A variant, and inputs to try it on.
struct Subject {
  const Problem* problem;
  const Variant* variant;
  std::string name;  // of the inputs: `awkward`, or the id of a sweep's one
  std::vector<Input> inputs;

  bool is_corner() const { return name == "awkward"; }
  std::string text() const { return problem->name + " " + variant->name + " on " + name; }
};

Subject corner_subject(const Problem& problem, const Variant& variant);

/// The selected variants, on their problems' corner cases. The canaries count only if named.
std::vector<Subject> corner_subjects(const Selection& selection);

/// Each variant that the sweep runs, on each of its inputs.
std::vector<Subject> sweep_subjects(const std::string& file, const Selection& selection);

}  // namespace voxpix::harness
