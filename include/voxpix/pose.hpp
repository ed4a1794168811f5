#pragma once

#include <Eigen/Geometry>

namespace voxpix {

/// A rigid motion; converts to and from Eigen::Isometry3d. It is unaligned so that its layout does
/// not depend on the instruction set that the caller compiles for.
using Pose = Eigen::Transform<double, 3, Eigen::Isometry, Eigen::DontAlign>;

}  // namespace voxpix
