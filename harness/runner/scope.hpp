#pragma once

#include <string>
#include <vector>

namespace voxpix::harness {

/// Where a variant finds its arrays. `resident` is wherever it computes.
enum class Placement { pageable, pinned, resident, managed };

/// What the clock covers; docs/method.md defines each.
enum class Scope { resident, resident_cold, end_to_end, pinned, paced, first_call };

inline const std::vector<std::string>& scope_names() {
  static const std::vector<std::string> names = {"resident", "resident_cold", "end_to_end",
                                                 "pinned",   "paced",         "first_call"};
  return names;
}

inline const std::string& name_of(Scope scope) { return scope_names()[static_cast<int>(scope)]; }

inline Placement placement_of(Scope scope) {
  if (scope == Scope::resident || scope == Scope::resident_cold) return Placement::resident;
  return scope == Scope::pinned ? Placement::pinned : Placement::pageable;
}

}  // namespace voxpix::harness
