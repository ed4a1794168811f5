#pragma once

#include <string>
#include <vector>

#include "cuda/context.hpp"

namespace voxpix::detail {

/// Throws InvalidArgument for an empty list, and Unavailable for a GPU that cannot be used.
inline void check_devices(const std::vector<int>& ordinals) {
  if (ordinals.empty()) throw InvalidArgument("the list of devices is empty");
  for (const int ordinal : ordinals) {
    const std::string reason = device::unavailable_reason(ordinal);
    if (!reason.empty()) throw Unavailable(reason);
  }
}

inline void check_can_split(Memory memory) {
  if (memory == Memory::device) throw InvalidArgument("only a host cloud can be split");
}

}  // namespace voxpix::detail
