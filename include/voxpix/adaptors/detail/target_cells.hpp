#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include <pcl/filters/voxel_grid_covariance.h>

#include <voxpix/ndt_types.hpp>

// For the callers of PCL's NDT who look at its voxels. No alignment uses these.
namespace voxpix::detail {

template <class Point>
auto make_cells(const typename pcl::PointCloud<Point>::ConstPtr& target,
                const ndt::Parameters& parameters) {
  auto cells = std::make_shared<pcl::VoxelGridCovariance<Point>>();
  const auto size = static_cast<float>(parameters.voxel_sizes.back());
  cells->setLeafSize(size, size, size);
  cells->setMinPointPerVoxel(parameters.min_voxel_points);
  if (!target) return cells;
  cells->setInputCloud(target);
  cells->filter(true);
  return cells;
}

template <class Point, class Cloud>
double mean_likelihood(const pcl::VoxelGridCovariance<Point>& cells, const Cloud& cloud,
                       const ndt::Parameters& parameters) {
  if (!cells.getInputCloud() || cloud.empty()) return 0;
  const double size = parameters.voxel_sizes.back();
  const double outliers = parameters.outlier_ratio / std::pow(size, 3);
  const double odds = 10 * (1 - parameters.outlier_ratio) / outliers;
  const double peak = std::log1p(odds);
  const double sharpness = -2 * std::log(std::log1p(odds * std::exp(-0.5)) / peak);
  double total = 0;
  std::vector<typename pcl::VoxelGridCovariance<Point>::LeafConstPtr> near;
  std::vector<float> unused;
  for (const auto& point : cloud) {
    Point query;
    query.getVector3fMap() = point.getVector3fMap();
    if (!query.getVector3fMap().allFinite()) continue;
    if (parameters.neighbours == ndt::Neighbours::own) cells.getVoxelAtPoint(query, near);
    if (parameters.neighbours == ndt::Neighbours::faces) cells.getFaceNeighborsAtPoint(query, near);
    if (parameters.neighbours == ndt::Neighbours::radius)
      cells.radiusSearch(query, size, near, unused);
    for (const auto& voxel : near) {
      const Eigen::Vector3d offset =
          query.getVector3fMap().template cast<double>() - voxel->getMean();
      const double weight = std::exp(-sharpness * offset.dot(voxel->getInverseCov() * offset) / 2);
      total += (peak * weight + std::log(outliers)) / static_cast<double>(near.size());
    }
  }
  return total / static_cast<double>(cloud.size());
}

}  // namespace voxpix::detail
