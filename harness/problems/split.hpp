#pragma once

#include <cstddef>
#include <vector>

#include "problems/axis.hpp"
#include "studies/partition.hpp"

// What the problems that split a cloud over several GPUs share.
namespace voxpix::harness {

/// `devices` and `split`.
std::vector<Axis> split_axes();

/// The default, if the settings have neither.
detail::Split split_of(const Settings& settings);

/// `share_<i>_points`, and `imbalance`, which is the largest share over the mean.
Figures figures_of_loads(const std::vector<std::size_t>& loads);

}  // namespace voxpix::harness
