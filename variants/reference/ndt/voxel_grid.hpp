#pragma once

#include <array>
#include <map>
#include <vector>

#include "ndt/solution.hpp"

namespace voxpix::ndt::reference {

using Vector = Eigen::Matrix<double, 6, 1>;
using Matrix = Eigen::Matrix<double, 6, 6>;

/// The score over -d1, with its derivatives by a shift and then a turn.
struct Score {
  double value = 0;
  Vector gradient = Vector::Zero();
  Matrix hessian = Matrix::Zero();
  double matched = 0;
  double best_weights = 0;
};

/// One level of the map, and the score against it, term by term as in Magnusson's thesis.
class VoxelGrid {
 public:
  using Cell = std::array<double, 3>;

  /// Of a cell's points, measured from its centre in voxel sizes.
  struct Sums {
    double count = 0;
    Eigen::Vector3d points = Eigen::Vector3d::Zero();
    Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  };

  VoxelGrid(double size, bool smoothed, const Parameters& parameters);

  void add(const Eigen::Vector3f& point);
  /// Makes the voxels anew from `cells`.
  void fit();

  // Turns are about `pose * centre`.
  Score score(const std::vector<Eigen::Vector3d>& points, const Eigen::Isometry3d& pose,
              const Eigen::Vector3d& centre) const;
  detail::Planes planes(const std::vector<Eigen::Vector3d>& points, const Eigen::Isometry3d& pose,
                        const Eigen::Vector3d& centre) const;

  double size() const { return size_; }
  std::size_t voxel_count() const { return voxels_.size(); }

  std::map<Cell, Sums> cells;

 private:
  struct Gaussian {
    Eigen::Vector3d mean;
    Eigen::Matrix3d inverse_covariance;
    Eigen::Vector3d normal;
    Eigen::Vector3d variances;  // rising, in voxel sizes
    double count;
  };

  Cell cell_of(const Eigen::Vector3f& point) const;
  void find_neighbours(const Eigen::Vector3d& point, std::vector<const Gaussian*>& found) const;

  double size_;
  double per_metre_;  // as a float has it, since that is how PCL finds a cell
  double smoothing_;
  double d2_;
  int min_points_;
  Neighbours neighbours_;
  std::map<Cell, Gaussian> voxels_;
};

}  // namespace voxpix::ndt::reference
