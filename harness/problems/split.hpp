#pragma once

#include <cstddef>
#include <vector>

#include "problems/problem.hpp"
#include "studies/partition.hpp"

// What the problems that split a cloud over several GPUs share.
namespace voxpix::harness {

/// `devices` and `split`.
std::vector<Axis> split_axes();

detail::Split split_of(const Settings& settings);

/// Adds `share_<i>_points` and `imbalance`, the largest share over the mean, to the accuracy.
void report_loads(const std::vector<std::size_t>& loads, Verdict& verdict);

}  // namespace voxpix::harness
