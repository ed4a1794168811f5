#pragma once

#include <array>

namespace voxpix::add {

struct Parameters {
  std::array<float, 3> offset{2, 3, 4};  ///< Added to x, y and z; finite
};

}  // namespace voxpix::add
