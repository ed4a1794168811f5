#pragma once

#include <voxpix/add_types.hpp>

#include "problems/variant.hpp"

namespace voxpix::harness {

const std::vector<Variant>& add_variants();
add::Parameters add_parameters(const Settings& settings);

/// The per-point code of pcl::transformPointCloud.
Variant pcl_add_variant();

}  // namespace voxpix::harness
