#pragma once

#include <map>
#include <string>

// The most that this machine can do, by the names that docs/records.md gives.
namespace voxpix::harness {

using Ceilings = std::map<std::string, double>;

Ceilings measure_cpu_ceilings(int threads);
Ceilings measure_gpu_ceilings();

/// Runs multiply-adds on the CPU's widest vectors, and returns the number of operations.
double run_cpu_arithmetic();
std::string widest_simd();

}  // namespace voxpix::harness
