#include "reference/ndt/voxel_grid.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

namespace voxpix::ndt::reference {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

double d2_for(double size, double outlier_ratio) {
  const double c1 = 10 * (1 - outlier_ratio);
  const double c2 = outlier_ratio / std::pow(size, 3);
  const double d3 = -std::log(c2);
  const double d1 = -std::log(c1 + c2) - d3;
  return -2 * std::log((-std::log(c1 * std::exp(-0.5) + c2) - d3) / d1);
}

}  // namespace

VoxelGrid::VoxelGrid(double size, bool smoothed, const Parameters& parameters)
    : size_(size),
      per_metre_(1 / static_cast<float>(size)),
      smoothing_(smoothed ? std::pow(0.1 * size, 2) : 0),
      d2_(d2_for(size, parameters.outlier_ratio)),
      min_points_(parameters.min_voxel_points),
      neighbours_(parameters.neighbours) {}

void VoxelGrid::add(const Eigen::Vector3f& point) {
  const Cell cell = cell_of(point);
  const Vector3d offset =
      per_metre_ * point.cast<double>() - Vector3d(cell.data()) - Vector3d::Constant(0.5);
  Sums& sums = cells[cell];
  sums.count += 1;
  sums.points += offset;
  sums.products += offset * offset.transpose();
}

void VoxelGrid::fit() {
  voxels_.clear();
  for (const auto& [cell, sums] : cells) {
    if (sums.count < min_points_) continue;
    const Vector3d mean = sums.points / sums.count;
    const Eigen::SelfAdjointEigenSolver<Matrix3d> solver(
        (sums.products - sums.points * mean.transpose()) / (sums.count - 1));
    const Vector3d spread = solver.eigenvalues().cwiseMax(0);
    if (std::sqrt(spread[2]) < 1.0 / 65536) continue;
    const Vector3d variances =
        spread.array().max(0.01 * spread[2]) / (per_metre_ * per_metre_) + smoothing_;
    const Matrix3d& axes = solver.eigenvectors();
    voxels_[cell] = {(Vector3d(cell.data()) + Vector3d::Constant(0.5) + mean) / per_metre_,
                     axes * variances.cwiseInverse().asDiagonal() * axes.transpose(), axes.col(0),
                     spread, sums.count};
  }
}

/// In floats, since that is how PCL settles a point that lies on a boundary.
VoxelGrid::Cell VoxelGrid::cell_of(const Eigen::Vector3f& point) const {
  const Eigen::Vector3f scaled = point * (1 / static_cast<float>(size_));
  return {std::floor(scaled.x()), std::floor(scaled.y()), std::floor(scaled.z())};
}

void VoxelGrid::find_neighbours(const Vector3d& point, std::vector<const Gaussian*>& found) const {
  found.clear();
  const int max_steps = neighbours_ == Neighbours::own     ? 0
                        : neighbours_ == Neighbours::faces ? 1
                                                           : 3;
  const Cell own = cell_of(point.cast<float>());
  for (int x = -1; x <= 1; ++x) {
    for (int y = -1; y <= 1; ++y) {
      for (int z = -1; z <= 1; ++z) {
        if (std::abs(x) + std::abs(y) + std::abs(z) > max_steps) continue;
        const auto voxel = voxels_.find({own[0] + x, own[1] + y, own[2] + z});
        if (voxel == voxels_.end()) continue;
        if (neighbours_ != Neighbours::radius || (voxel->second.mean - point).norm() < size_) {
          found.push_back(&voxel->second);
        }
      }
    }
  }
}

Score VoxelGrid::score(const std::vector<Vector3d>& points, const Eigen::Isometry3d& pose,
                       const Vector3d& centre) const {
  Score total;
  std::vector<const Gaussian*> neighbours;
  for (const Vector3d& point : points) {
    const Vector3d moved = pose * point;
    find_neighbours(moved, neighbours);
    if (neighbours.empty()) continue;

    const Vector3d arm = pose.linear() * (point - centre);
    Eigen::Matrix<double, 3, 6> jacobian;
    jacobian.leftCols<3>().setIdentity();
    for (int axis = 0; axis < 3; ++axis) jacobian.col(3 + axis) = Vector3d::Unit(axis).cross(arm);

    double best_weight = 0;
    for (const Gaussian* voxel : neighbours) {
      const Matrix3d& a = voxel->inverse_covariance;
      const Vector3d r = moved - voxel->mean;
      const Vector3d ar = a * r;
      const double weight = std::exp(-d2_ * r.dot(ar) / 2);
      const Vector slope = jacobian.transpose() * ar;
      Matrix bend = jacobian.transpose() * a * jacobian - d2_ * slope * slope.transpose();
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
          const Vector3d second = Vector3d::Unit(i).cross(jacobian.col(3 + j)) +
                                  Vector3d::Unit(j).cross(jacobian.col(3 + i));
          bend(3 + i, 3 + j) += ar.dot(second) / 2;
        }
      }
      total.value += weight;
      total.gradient -= d2_ * weight * slope;
      total.hessian -= d2_ * weight * bend;
      best_weight = std::max(best_weight, weight);
    }
    total.matched += 1;
    total.best_weights += best_weight;
  }
  return total;
}

detail::Planes VoxelGrid::planes(const std::vector<Vector3d>& points, const Eigen::Isometry3d& pose,
                                 const Vector3d& centre) const {
  detail::Planes total;
  for (const Vector3d& point : points) {
    const Vector3d moved = pose * point;
    const auto found = voxels_.find(cell_of(moved.cast<float>()));
    if (found == voxels_.end()) continue;
    const auto& [mean, unused, normal, variances, count] = found->second;
    const double distance = normal.dot(mean - moved);
    const double across = std::min(variances[0] * (count > 3 ? (count + 3) / (count - 3) : 7), 1.0);
    const double agrees = std::exp(-std::pow(distance / size_, 2) / (2 * across + 0.04 * 0.04) / 2);
    const double flatness =
        std::pow(std::min(variances[1] / 0.02, 1.0), 2) / (1 + across / (0.03 * 0.03));
    const double weight = std::clamp(count - 5, 1.0, 24.0) / 24 / std::sqrt(count);
    Vector slope;
    slope << normal, (pose.linear() * (point - centre)).cross(normal);
    total.gradient += weight * flatness * agrees * distance * slope;
    total.curvature += weight * flatness * agrees * slope * slope.transpose();
    total.agreeing += weight * agrees * normal * normal.transpose();
    total.flat += weight * flatness * normal * normal.transpose();
    total.weight += weight;
    total.squares += weight * flatness * agrees * distance * distance;
  }
  return total;
}

}  // namespace voxpix::ndt::reference
