#include "ndt/tracking.hpp"

#include <algorithm>
#include <cmath>

#include "common/checks.hpp"
#include "common/float_environment.hpp"
#include "ndt/following.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt {
namespace detail {
namespace {

/// After so many scans in a row that fit nowhere, odometry takes the scene to have changed. A map
/// of one scan may itself be the bad one.
constexpr int kMaxMisses = 10;
constexpr int kMaxFirstMisses = 3;
constexpr double kMinGrowthToReplace = 2;  // a driver's first scan is often part of a revolution
constexpr std::size_t kMinPoints = 100;    // a scan with fewer says nothing about the scene

/// A sparse lidar's right poses fall short of `min_agreement` now and then, but rarely of this.
constexpr double kPlausibleAgreement = 0.4;

// In voxel sizes.
constexpr double kForeseen = 0.4;
constexpr double kPlausible = 2.5;
constexpr double kMinInsertStep = 0.1;  // or a sensor at rest would drown the map in one view
constexpr double kMinLeaf = 1.0 / 8;
constexpr double kMaxLeaf = 1.0 / 2;  // at which a surface becomes voxels in two scans
constexpr double kMinRadius = 100;

constexpr double kWantedPoints = 8000;

Pose orthonormal(Pose pose) {
  pose.linear() = Eigen::Quaterniond(pose.linear()).normalized().matrix();
  return pose;
}

Float3 to_floats(const Eigen::Vector3d& a) {
  return {static_cast<float>(a.x()), static_cast<float>(a.y()), static_cast<float>(a.z())};
}

/// The range within which nine tenths of the points lie.
double reach_of(PointView points) {
  std::vector<float> ranges(points.size);
  for (std::size_t index = 0; index < points.size; ++index)
    ranges[index] = Eigen::Vector3f(points[index]).stableNorm();
  const auto at = ranges.begin() + static_cast<std::ptrdiff_t>(points.size * 9 / 10);
  std::nth_element(ranges.begin(), at, ranges.end());
  return *at;
}

}  // namespace

Result Tracking::track(const Scan& scan, const std::optional<Pose>& guess,
                       std::optional<double> search_radius) {
  const Pose predicted = orthonormal(guess.value_or(pose_ * motion_));
  const bool starts = is_odometry_ && own_map_ == nullptr;
  Alignment alignment(
      engine_, thin(scan, guess && is_measured_ ? pose_.inverse() * predicted : motion_, leaf_));
  const Assessment found =
      search_radius ? alignment.search(guesses_around(predicted, *search_radius,
                                                      engine_.parameters.voxel_sizes.front() / 3),
                                       nullptr)
                    : follow(alignment, {alignment.to_local(predicted), was_foreseen_,
                                         guess.has_value(), was_weak_});
  Result result = alignment.to_world(found);

  const bool outgrows_map = alignment.source().size > kMinGrowthToReplace * lone_scan_points_;
  // Any wall can fit any other, so one that holds the pose only in part must not move it far.
  const double max_jump =
      outgrows_map ? kPlausible * voxel_size() : engine_.parameters.voxel_sizes.front();
  if (result.status == Status::degenerate && !search_radius &&
      (result.pose.translation() - predicted.translation()).norm() > max_jump) {
    result.status = Status::poor_fit;
    found.uncertainty.describe(result);
  }

  const double surprise = voxels_between(predicted, result.pose);
  const bool is_plausible =
      is_placed(result.status) || (result.status == Status::poor_fit &&
                                   result.agreement > kPlausibleAgreement && surprise < kPlausible);
  if (!is_plausible) result.pose = predicted;
  if (is_plausible && is_measured_) motion_ = pose_.inverse() * result.pose;
  pose_ = result.pose;
  is_measured_ = is_plausible;
  was_weak_ = result.status == Status::degenerate;
  was_foreseen_ = is_plausible && surprise < kForeseen;

  // One doubtful scan stays out of the map. If the next confirms it, the doubt is the scene's.
  const bool fits = is_placed(result.status) || (was_foreseen_ && last_missed_);
  last_missed_ = !fits;
  if (fits) {
    misses_left_ = kMaxMisses;
    if (is_odometry_) update_map(alignment.source());
    adapt_leaf(alignment.source().size);
  } else if (is_odometry_ && alignment.source().size >= kMinPoints &&
             (--misses_left_ <= 0 || outgrows_map) && start_map(scan) && starts) {
    result.status = Status::converged;  // the first pose is right by definition
    result.covariance.setZero();
    result.weak_directions.resize(Eigen::NoChange, 0);
  }
  return result;
}

Tracking::Tracking(EngineFactory* make, std::shared_ptr<const Map> fixed_map,
                   const TrackerParameters& parameters, const Execution& execution)
    : make_(make),
      given_(parameters),
      engine_(
          make(parameters.registration.value_or(fixed_map ? fixed_map->parameters() : Parameters()),
               execution)),
      is_odometry_(fixed_map == nullptr) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  leaf_ = parameters.leaf.value_or(kMinLeaf * voxel_size());
  check_leaf(leaf_);
  if (!(parameters.radius.value_or(1) > 0)) throw InvalidArgument("the radius must be above 0");
  if (fixed_map) share_map(engine_, std::move(fixed_map));
}

Cloud Tracking::thin(const Scan& scan, const Pose& motion, double leaf) {
  if (scan.points.size == 0) return {};
  const Eigen::AngleAxisd turn(motion.linear());
  // As seen from halfway between the two poses.
  const Eigen::Vector3d shift =
      Eigen::AngleAxisd(-turn.angle() / 2, turn.axis()) * motion.translation();
  return engine_.filter->thin({scan.points, static_cast<float>(leaf), scan.phases,
                               scan.phase_stride / sizeof(float), to_floats(shift),
                               to_floats(turn.angle() * turn.axis())});
}

/// The default voxels serve a scene that reaches from 4 to 100 of the finest. Any other gets them
/// scaled by a power of two, so that it reaches about 16.
Parameters Tracking::parameters_for(double reach) const {
  Parameters parameters = given_.registration.value_or(Parameters());
  if (given_.registration || (reach >= 4 && reach <= 100)) return parameters;
  const double scale = std::exp2(std::clamp(std::round(std::log2(reach / 16)), -10.0, 14.0));
  for (double& size : parameters.voxel_sizes) size *= scale;
  return parameters;
}

/// Returns false, and keeps any map that there is, for a scan with too few points.
bool Tracking::start_map(const Scan& scan) {
  const PointView on_host = engine_.filter->result(Memory::host);
  if (on_host.size < kMinPoints) return false;
  // A covered sensor sees a tiny scene, so the sizes never shrink.
  const double reach = std::max(reach_, reach_of(on_host));
  const Parameters parameters = parameters_for(reach);
  const double leaf = given_.leaf.value_or(kMinLeaf * parameters.voxel_sizes.back());
  const PointView points = engine_.filter->result(thin(scan, motion_, leaf).points.memory);
  if (points.size < kMinPoints) return false;
  const auto map = std::make_shared<Map>(make_(parameters, engine_.execution));
  map->insert(points, pose_);
  engine_.parameters = parameters;
  share_map(engine_, own_map_ = map);
  reach_ = reach;
  radius_ = given_.radius.value_or(std::max(kMinRadius * voxel_size(), 2 * reach));
  lone_scan_points_ = points.size;
  leaf_ = leaf;
  adapt_leaf(points.size);
  last_inserted_ = pose_;
  last_forgotten_ = pose_.translation();
  is_measured_ = true;
  last_missed_ = false;
  misses_left_ = kMaxFirstMisses;
  return true;
}

void Tracking::update_map(PointView points) {
  if (voxels_between(last_inserted_, pose_) < kMinInsertStep) return;
  own_map_->insert(points, pose_);
  lone_scan_points_ = INFINITY;
  last_inserted_ = pose_;
  if ((pose_.translation() - last_forgotten_).norm() < radius_ / 4) return;
  last_forgotten_ = pose_.translation();
  own_map_->forget_beyond({pose_(0, 3), pose_(1, 3), pose_(2, 3)}, radius_);
}

/// The points of a thinned scan go with the inverse square of the leaf, or a little less steeply.
void Tracking::adapt_leaf(std::size_t points) {
  const double wanted = leaf_ * std::pow(points / kWantedPoints, 0.6);
  leaf_ =
      given_.leaf.value_or(std::clamp(wanted, kMinLeaf * voxel_size(), kMaxLeaf * voxel_size()));
}

/// How far the change moves a point that is five voxels from the sensor, at most.
double Tracking::voxels_between(const Pose& first, const Pose& second) const {
  const Pose change = first.inverse() * second;
  return change.translation().norm() / voxel_size() +
         5 * Eigen::AngleAxisd(change.linear()).angle();
}

void Tracking::set_stream(Stream stream) {
  engine_.set_stream(stream);
  if (own_map_) own_map_->set_stream(stream);
}

}  // namespace detail

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

Result Tracker::track(const Scan& scan, const std::optional<Pose>& guess,
                      std::optional<double> search_radius) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  detail::check_cloud(scan.points, "scan");
  if (scan.phases != nullptr) {
    if ((reinterpret_cast<std::uintptr_t>(scan.phases) | scan.phase_stride) % sizeof(float) != 0) {
      throw InvalidArgument("phases: the address and the stride must be multiples of 4 bytes");
    }
    voxpix::detail::check_cloud_size(scan.points.size, std::max<std::size_t>(scan.phase_stride, 12),
                                     "phases");
  }
  if (guess) detail::check_guess(*guess);
  return tracking_->track(scan, guess, search_radius);
}

std::shared_ptr<const Map> Tracker::map() const { return tracking_->engine().shared_map; }
void Tracker::set_stream(Stream stream) { tracking_->set_stream(stream); }
const Execution& Tracker::execution() const { return tracking_->engine().execution; }

}  // namespace voxpix::ndt
