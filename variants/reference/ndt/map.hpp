#pragma once

#include <vector>

#include "ndt/engine.hpp"
#include "reference/ndt/voxel_grid.hpp"

namespace voxpix::ndt::reference {

inline bool is_return(const Eigen::Vector3f& point) {
  return std::isfinite(point.lpNorm<1>()) && (point.array() != 0).any();
}

class ReferenceMap final : public detail::GrowingMap {
 public:
  explicit ReferenceMap(const Parameters& parameters);

  void build(PointView target) override;
  void insert(PointView points, const detail::Placement& placement) override;
  void keep(const detail::Ball& ball) override;
  std::vector<detail::Cell> cells() const override;
  void assign(const std::vector<detail::Cell>& cells) override;

  const VoxelGrid& grid(int level) const { return grids_[level]; }
  std::size_t dropped() const { return dropped_; }

 private:
  std::vector<VoxelGrid> grids_;
  std::size_t dropped_ = 0;
};

class ReferenceFilter final : public detail::Filter {
 public:
  detail::Cloud thin(const detail::Sweep& sweep) override;
  PointView result(Memory /*memory*/) override { return view_points(centroids_); }
  void copy_result(MutablePointView to) override;

 private:
  std::vector<Eigen::Vector3f> centroids_;
};

}  // namespace voxpix::ndt::reference
