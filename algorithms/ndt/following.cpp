#include "ndt/following.hpp"

#include <cmath>

namespace voxpix::ndt::detail {
namespace {

struct Starts {
  void add(const Pose& pose) { poses[count++] = pose; }

  std::array<Pose, kMaxCheckedGuesses> poses;
  std::size_t count = 0;
};

bool has_settled(Status status) { return is_placed(status) || status == Status::poor_fit; }

void take_best(Alignment& alignment, const Schedule& schedule, const Starts& starts,
               Assessment& found) {
  constexpr double kClearlyBetter = 1.05;
  double best = has_settled(found.result.status) ? kClearlyBetter * found.support() : 0;
  for (const Solution& end : alignment.solve(schedule, starts.poses.data(), starts.count)) {
    const Assessment other = alignment.assess(end);
    if (!has_settled(other.result.status) || other.support() <= best) continue;
    best = other.support();
    found = other;
  }
}

/// A lidar's rings can hold the pose still along a corridor, a little way from the true peak.
Starts along_least_faced(const Assessment& found, const Pose& predicted) {
  Starts starts;
  starts.add(predicted);
  for (int axis = 0; axis < (found.uncertainty.weak_count() > 1 ? 2 : 1); ++axis) {
    for (const double voxels : {0.5, -0.5, 1.1, -1.1}) {
      starts.add(found.uncertainty.along_least_faced(found.result.pose, axis, voxels));
    }
  }
  return starts;
}

/// For a sudden turn, or scans that went missing.
Starts around(const Pose& predicted, double spacing) {
  Starts starts;
  for (const double degrees : {0, -20, 20, -40, 40, -60, 60}) {
    Pose turned = predicted;
    turned.linear() =
        Eigen::AngleAxisd(degrees * M_PI / 180, Eigen::Vector3d::UnitZ()) * predicted.linear();
    starts.add(turned);
  }
  for (const auto& [x, y] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
    starts.add(Eigen::Translation3d(x * spacing, y * spacing, 0) * predicted);
  }
  return starts;
}

/// Where the scan has nothing to say, the prediction stands. A few surfaces, too few for the
/// checks, still know better than the last motion does.
void keep_prediction_where_weak(Assessment& found, const Prediction& prediction) {
  constexpr double kNothing = 0.3;
  constexpr double kMaxDoubtfulTurn = 10 * M_PI / 180;
  const bool knows_better = !prediction.is_measured && found.uncertainty.facing() > kNothing;
  Pose& pose = found.result.pose;
  const auto& weak = found.result.weak_directions;
  if (rests_on_one_plane(found.result)) {  // which cannot hold a turn about its normal either
    const Eigen::Vector3d normal = weak.col(0).head<3>().cross(weak.col(1).head<3>());
    const Eigen::AngleAxisd back(prediction.pose.linear() * pose.linear().transpose());
    const double angle = back.angle() * back.axis().dot(normal);
    if (!knows_better || std::abs(angle) > kMaxDoubtfulTurn)
      pose.linear() = Eigen::AngleAxisd(angle, normal) * pose.linear();
  }
  if (knows_better) return;
  for (const auto& direction : weak.colwise()) {
    if (!direction.tail<3>().isZero()) continue;
    const Eigen::Vector3d along = direction.head<3>();
    pose.translation() += along * along.dot(prediction.pose.translation() - pose.translation());
  }
}

}  // namespace

bool rests_on_one_plane(const Result& result) {
  const auto& weak = result.weak_directions;  // shifts that no surface faces come first
  return weak.cols() >= 2 && weak.block<3, 2>(3, 0).isZero();
}

Assessment follow(Alignment& alignment, const Prediction& prediction) {
  const Schedule near = alignment.finest_only(2 * Alignment::kMaxNearSteps);
  const Schedule far = alignment.coarse_to_fine();
  Assessment found = alignment.solve_and_assess(prediction.is_close ? near : far, prediction.pose);
  const auto status = [&] { return found.result.status; };
  if (status() == Status::empty_source || status() == Status::empty_target) return found;

  if (status() != Status::converged)
    take_best(alignment, near, along_least_faced(found, prediction.pose), found);
  // If the last scan was firm and now only the ground fits, the sensor has probably jumped.
  if (!is_placed(status()) || (!prediction.was_weak && rests_on_one_plane(found.result))) {
    Assessment other = found;
    take_best(alignment, far,
              around(prediction.pose, alignment.parameters().voxel_sizes.front() / 2), other);
    if (!is_placed(status()) || other.result.converged()) found = other;
  }
  alignment.look_further(found);
  // Rings can just pass for a surface that faces along a corridor, and would then hold the track.
  constexpr double kFirmAgain = 1.4;
  if (prediction.was_weak && status() == Status::converged &&
      found.uncertainty.facing() < kFirmAgain) {
    found.add_weak(found.uncertainty.least_faced());
  }
  if (has_settled(status())) keep_prediction_where_weak(found, prediction);
  return found;
}

}  // namespace voxpix::ndt::detail
