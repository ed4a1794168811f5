#pragma once

#include <voxpix/ndt_tracker.hpp>

#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

/// A Tracker's state and its steps, for any backend.
class Tracking {
 public:
  /// `fixed_map` is null for odometry.
  Tracking(EngineFactory* make, std::shared_ptr<const Map> fixed_map,
           const TrackerParameters& parameters, const Execution& execution);

  Result track(const Scan& scan, const std::optional<Pose>& guess,
               std::optional<double> search_radius);
  void set_stream(Stream stream);
  const Engine& engine() const { return engine_; }

 private:
  Cloud thin(const Scan& scan, const Pose& motion);
  void choose_sizes(PointView points);
  bool start_map(const Scan& scan);
  void update_map(PointView points);
  void adapt_leaf(std::size_t points);
  double voxel_size() const { return engine_.parameters.voxel_sizes.back(); }
  double voxels_between(const Pose& first, const Pose& second) const;

  EngineFactory* make_;
  TrackerParameters given_;
  Engine engine_;
  bool is_odometry_;
  std::shared_ptr<Map> own_map_;
  double leaf_;
  double radius_ = 0;

  Pose pose_ = Pose::Identity();
  Pose motion_ = Pose::Identity();  // from one scan to the next
  bool is_measured_ = false;        // whether `pose_` came from its scan
  bool was_foreseen_ = false;       // and lay near its prediction
  int misses_left_ = 0;             // before odometry starts a new map
  bool last_missed_ = false;
  Pose last_inserted_ = Pose::Identity();
  Eigen::Vector3d last_forgotten_ = Eigen::Vector3d::Zero();
};

}  // namespace voxpix::ndt::detail
