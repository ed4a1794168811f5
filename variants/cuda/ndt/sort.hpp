#pragma once

#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

/// Writes the source's points, and after them those of its coarse Sample, each in an order that
/// keeps near points together. The lanes of a warp then read few different voxels. The same source
/// always gives the same order.
void sort_by_cell(const Cloud& source, const Level& level, Float3* sorted, Stream stream);

}  // namespace voxpix::ndt::detail
