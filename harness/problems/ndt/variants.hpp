#pragma once

#include <array>
#include <memory>

#include "ndt/engine.hpp"
#include "problems/variant.hpp"
#include "studies/partition.hpp"

namespace voxpix::harness {

/// PCL's longest step in metres, and the squared step at which it stops.
struct PclSettings {
  double step;
  double epsilon;
};

/// From fastest to surest. The first won a grid of steps from 0.1 to 1 and epsilons from 0.03 to
/// 0.001 on the koide pair, and the second on the street.
constexpr std::array<PclSettings, 3> kPclLadder{{{0.3, 3e-3}, {0.5, 1e-3}, {0.1, 1e-6}}};

struct NdtSetup {
  ndt::Parameters parameters;
  Execution execution;
  detail::Split split{};
  PclSettings pcl = kPclLadder.back();
};

using NdtFactory = ndt::detail::Engine(const NdtSetup&);

const VariantTable<NdtFactory>& ndt_variants();

/// pcl::NormalDistributionsTransform at the finest voxel size. Its results have a pose, a score and
/// iterations, and no quality figures, so their status means nothing.
NdtFactory make_pcl_ndt;

}  // namespace voxpix::harness
