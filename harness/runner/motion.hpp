#pragma once

#include <voxpix/pose.hpp>

#include "runner/variation.hpp"

namespace voxpix::harness {

inline Pose to_pose(const PlanarMotion& motion) {
  Pose pose(Eigen::Translation3d(motion.x, motion.y, 0));
  pose.linear().topLeftCorner<2, 2>() << motion.cosine, -motion.sine, motion.sine, motion.cosine;
  return pose;
}

/// In an array, a pose is four rows of four.
using PoseRows = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;
inline Pose load_pose(const double* rows) { return Pose(Eigen::Matrix4d(PoseRows::Map(rows))); }
inline void store_pose(const Pose& pose, double* rows) { PoseRows::Map(rows) = pose.matrix(); }

}  // namespace voxpix::harness
