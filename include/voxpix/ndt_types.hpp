#pragma once

#include <cstddef>
#include <vector>

#include <voxpix/pose.hpp>

namespace voxpix::ndt {

/// The voxels that score a point.
enum class Neighbours {
  own,     ///< The one that it is in
  faces,   ///< That one and the six that share a face with it
  radius,  ///< Each whose mean lies within one voxel size, as in PCL
};

/// The defaults suit outdoor lidar, from a guess up to 2 m and 20 degrees off.
struct Parameters {
  std::vector<double> voxel_sizes{6, 2, 1};  ///< Metres, coarse to fine; one to eight of them
  Neighbours neighbours = Neighbours::faces;
  int max_iterations = 100;  ///< Trial steps, over all levels
  double tolerance = 5e-4;   ///< It stops at a step this short, as a share of the last voxel size

  /// Below either of these, or `min_agreement`, a pose is a `poor_fit`. Zero switches a check off.
  double min_matched_share = 0.1;
  double min_fit = 0.35;
  /// A direction is weak if it has less than this share of the score's total curvature, if hardly
  /// any surface faces it, or if a pose further along it fits as well. Zero switches all three off.
  double min_stiffness = 2.5e-3;

  double outlier_ratio = 0.55;   ///< The share of points that the score expects to be outliers
  int min_voxel_points = 6;      ///< A cell with fewer is no voxel; 3 or more
  double min_agreement = 0.675;  ///< Zero also lets a map of under 20 voxels pass
};

enum class Status {
  converged,
  empty_source,
  empty_target,
  no_valid_voxel,
  no_overlap,
  iteration_limit,
  poor_fit,
  degenerate,
  coarse,  ///< It stopped before the finest size, as asked. The checks catch little there.
};

/// The enumerator's name.
const char* to_string(Status status);

/// A small change of pose: a translation in metres, then a rotation vector in radians about the
/// source's origin. Both are along the target's axes.
using Vector6 = Eigen::Matrix<double, 6, 1, Eigen::DontAlign>;
using Matrix6 = Eigen::Matrix<double, 6, 6, Eigen::DontAlign>;

/// How well the source lies on the map at one pose.
struct Evaluation {
  double score = 0;  ///< PCL's; higher is better
  Vector6 gradient = Vector6::Zero();
  Matrix6 hessian = Matrix6::Zero();

  double transform_probability = 0;     ///< The score over the number of usable source points
  double matched_share = 0;             ///< The share of those that have a neighbour voxel
  double nearest_voxel_likelihood = 0;  ///< A matched point's best single score, on average
  double fit = 0;                       ///< The voxels' own spread, over that of the matched points

  std::size_t source_dropped = 0;  ///< Points that are not finite, or are (0, 0, 0)
  std::size_t target_dropped = 0;  ///< The same, and points over a million voxels from the origin
};

struct Result : Evaluation {
  Status status = Status::empty_source;
  Pose pose = Pose::Identity();  ///< Source to target; the best found, whatever the status
  int iterations = 0;

  /// Of the points on surfaces that face one direction, the share that lie on the map's surface, in
  /// the worst direction. Flat ground thus vouches only for the height.
  double agreement = 0;

  /// Of the pose's error, for a Kalman filter. Along a weak direction, and along all if the pose is
  /// refused for another reason, the deviation is the coarsest voxel size or more.
  Matrix6 covariance = Matrix6::Zero();
  /// Unit vectors along which the scene does not fix the pose, weakest first.
  Eigen::Matrix<double, 6, Eigen::Dynamic, Eigen::DontAlign, 6, 6> weak_directions;

  bool converged() const { return status == Status::converged; }
};

/// Where one start of a search ended.
struct Hypothesis {
  Pose pose = Pose::Identity();
  double score = 0;
  int iterations = 0;
};

/// Starts for a search: a level grid of positions within `radius` of `centre`, each turned about z
/// to `headings` directions. A third of the coarsest voxel size is a good spacing.
std::vector<Pose> guesses_around(const Pose& centre, double radius, double spacing,
                                 int headings = 12);

}  // namespace voxpix::ndt
