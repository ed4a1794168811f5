#pragma once

#include <voxpix/ndt.hpp>

#include "problems/variant.hpp"
#include "studies/partition.hpp"

namespace voxpix::harness {

/// The arrays of every operation. `ndt` has only the first four, and a drive has a further source
/// for each frame after its first.
enum NdtArray { kTarget, kSource, kGuesses, kPoses, kDetails, kLaterSources };

/// A row of kDetails, with which a solve can be replayed. A search has a last one for its result.
struct SolveDetails {
  double score;
  double iterations;
  double status;  // negative if there is none
  double levels;  // as `align` was given them
  /// In effect, whatever was asked: the rule, and how many of the finest sizes.
  double neighbours;
  double voxel_sizes;
  double guess[16];
};

const std::vector<Variant>& ndt_variants();

/// For any variant but the peers.
ndt::Registration make_registration(const voxpix_variant& variant,
                                    const ndt::Parameters& parameters, const Execution& execution,
                                    const detail::Split& split = {});

/// pcl::NormalDistributionsTransform at the finest voxel size: tuned, and at its defaults.
Variant pcl_ndt_variant();
Variant pcl_defaults_variant();

}  // namespace voxpix::harness
