#include "reference/ndt/map.hpp"

#include <cmath>

#include "common/checks.hpp"

namespace voxpix::ndt::reference {
namespace {

using Eigen::Vector3d;
using Eigen::Vector3f;

constexpr double kSteps = detail::Moments::kSteps;
constexpr int kProducts[6][2] = {{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}};

template <class T>
Vector3d to_eigen(const detail::Vector3<T>& a) {
  return {1.0 * a.x, 1.0 * a.y, 1.0 * a.z};
}

Eigen::Array3f cell_at(const Vector3f& point, double size) {
  return (point * (1 / static_cast<float>(size))).array().floor();
}

bool is_in_reach(const Eigen::Array3f& cell) { return (cell.abs() <= detail::kCellReach).all(); }

}  // namespace

ReferenceMap::ReferenceMap(const Parameters& parameters) {
  for (const double size : parameters.voxel_sizes) {
    grids_.emplace_back(size, size != parameters.voxel_sizes.back(), parameters);
  }
}

void ReferenceMap::build(PointView target) {
  dropped_ = 0;
  for (VoxelGrid& grid : grids_) grid.cells.clear();
  insert(target, {});
}

void ReferenceMap::insert(PointView points, const detail::Placement& placement) {
  voxpix::detail::check_on_host(points.memory, "points");
  Eigen::Affine3d pose = Eigen::Affine3d::Identity();
  if (placement.moves) {
    for (int row = 0; row < 3; ++row)
      pose.linear().row(row) = to_eigen(placement.rotation.rows[row]);
    pose.translation() = to_eigen(placement.shift);
  }
  for (std::size_t index = 0; index < points.size; ++index) {
    const Vector3f point(points[index]);
    const Vector3f moved = (pose * point.cast<double>()).cast<float>();
    if (is_return(point) && is_in_reach(cell_at(moved, grids_.back().size()))) {
      for (VoxelGrid& grid : grids_) grid.add(moved);
    } else {
      ++dropped_;
    }
  }
  for (VoxelGrid& grid : grids_) grid.fit();
}

void ReferenceMap::keep(const detail::Ball& ball) {
  for (VoxelGrid& grid : grids_) {
    for (auto cell = grid.cells.begin(); cell != grid.cells.end();) {
      const Vector3d corner = grid.size() * Vector3d(cell->first.data());
      const Eigen::AlignedBox3d box(corner, corner + Vector3d::Constant(grid.size()));
      const bool is_near = box.exteriorDistance(to_eigen(ball.centre)) <= ball.radius;
      cell = is_near ? std::next(cell) : grid.cells.erase(cell);
    }
    grid.fit();
  }
}

std::vector<detail::Cell> ReferenceMap::cells() const {
  std::vector<detail::Cell> all;
  for (unsigned level = 0; level < grids_.size(); ++level) {
    for (const auto& [at, sums] : grids_[level].cells) {
      const Vector3f index = Vector3d(at.data()).cast<float>();
      detail::Cell& cell = all.emplace_back();
      cell = {{},
              detail::key_of({index.x(), index.y(), index.z()}),
              static_cast<unsigned>(sums.count),
              level};
      long long* sum = cell.moments.sums;
      for (const double first : sums.points) *sum++ = std::llround(kSteps * first);
      for (const auto& [i, j] : kProducts)
        *sum++ = std::llround(kSteps * kSteps * sums.products(i, j));
    }
  }
  return all;
}

void ReferenceMap::assign(const std::vector<detail::Cell>& cells) {
  for (const detail::Cell& cell : cells) {
    const Vector3d index = to_eigen(detail::cell_from_key(cell.key));
    VoxelGrid::Sums& sums = grids_[cell.level].cells[{index.x(), index.y(), index.z()}];
    const long long* sum = cell.moments.sums;
    sums.count = cell.points;
    for (double& first : sums.points) first = *sum++ / kSteps;
    for (const auto& [i, j] : kProducts)
      sums.products(i, j) = sums.products(j, i) = *sum++ / kSteps / kSteps;
  }
  for (VoxelGrid& grid : grids_) grid.fit();
}

detail::Cloud ReferenceFilter::thin(const detail::Sweep& sweep) {
  voxpix::detail::check_on_host(sweep.points.memory, "points");
  std::map<std::array<float, 3>, std::size_t> places;
  std::vector<Eigen::Vector4d> sums;  // the last entry counts
  for (std::size_t index = 0; index < sweep.points.size; ++index) {
    Vector3f point(sweep.points[index]);
    if (is_return(point) && sweep.phases != nullptr) {
      const double share = sweep.phases[index * sweep.phase_stride] - 0.5;
      const Vector3d turn = to_eigen(sweep.turn);
      const Eigen::AngleAxisd rotation(share * turn.norm(), turn.normalized());
      point = (rotation * point.cast<double>() + share * to_eigen(sweep.shift)).cast<float>();
    }
    if (!is_return(point)) continue;
    const Eigen::Array3f cell = cell_at(point, sweep.leaf);
    std::size_t place = sums.size();
    if (is_in_reach(cell))
      place = places.try_emplace({cell.x(), cell.y(), cell.z()}, place).first->second;
    if (place == sums.size()) sums.emplace_back(0, 0, 0, 0);
    sums[place] += point.cast<double>().homogeneous();
  }
  centroids_.clear();
  for (const Eigen::Vector4d& sum : sums) centroids_.emplace_back(sum.hnormalized().cast<float>());
  return {result(Memory::host)};
}

void ReferenceFilter::copy_result(MutablePointView to) {
  voxpix::detail::check_on_host(to.memory, "to");
  std::copy_n(centroids_[0].data(), 3 * to.size, to.data);
}

}  // namespace voxpix::ndt::reference
