#pragma once

#include "ndt/uncertainty.hpp"

namespace voxpix::ndt::detail {

/// A solve's quality figures and status, before its soft directions are probed.
struct Assessment {
  /// The solve ended at `level`, on a map that was given `target_size` points.
  Assessment(const Solution& solution, const Counts& counts, std::size_t target_size,
             const Parameters& parameters, int level);

  /// How well the scene's surfaces hold the pose, in the direction in which they do so least.
  /// Unlike the score, this is earned neither by flat ground nor by a lidar's rings.
  double support() const { return uncertainty.facing() * result.agreement * result.agreement; }

  /// Records that a direction which passed the first checks is weak after all.
  void add_weak(const Vector6& direction);

  Result result;
  Uncertainty uncertainty;
};

}  // namespace voxpix::ndt::detail
