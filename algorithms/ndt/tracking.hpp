#pragma once

#include <cmath>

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
  Cloud thin(const Scan& scan, const Pose& motion, double leaf);
  Parameters parameters_for(double reach) const;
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
  double reach_ = 0;                    // the largest of any scan that started a map
  double lone_scan_points_ = INFINITY;  // while odometry's map holds just one scan

  Pose pose_ = Pose::Identity();
  Pose motion_ = Pose::Identity();  // from one scan to the next
  bool is_measured_ = false;        // whether `pose_` came from its scan
  bool was_foreseen_ = false;       // and lay near its prediction
  bool was_weak_ = false;
  int misses_left_ = 0;  // before odometry starts a new map
  bool last_missed_ = false;
  Pose last_inserted_ = Pose::Identity();
  Eigen::Vector3d last_forgotten_ = Eigen::Vector3d::Zero();
};

}  // namespace voxpix::ndt::detail
