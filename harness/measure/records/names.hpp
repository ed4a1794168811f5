#pragma once

#include <array>

#include "problems/problem.hpp"

// The words for enumerators, in records and listings.
namespace voxpix::harness {

inline const char* name_of(Role role) {
  return std::array{"reference", "ours", "step", "peer", "plugin"}[static_cast<int>(role)];
}

inline const char* name_of(Processor processor) {
  return std::array{"serial", "threaded", "gpu"}[static_cast<int>(processor)];
}

inline const char* name_of(Axis::Kind kind) {
  return std::array{"integer", "number", "numbers", "choice", "path"}[static_cast<int>(kind)];
}

}  // namespace voxpix::harness
