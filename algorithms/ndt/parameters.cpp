#include "ndt/parameters.hpp"

#include <cmath>
#include <string>

#include <voxpix/error.hpp>

#include "common/checks.hpp"

namespace voxpix::ndt::detail {
namespace {

constexpr double kCoarseSmoothing = 0.1;  // a deviation, as a share of the voxel size

/// PCL's c1 / c2. Its d1 and d2 depend on nothing else.
double inlier_odds(double size, double outlier_ratio) {
  return 10 * (1 - outlier_ratio) * size * size * size / outlier_ratio;
}

void check_range(const char* name, double value, double min, double max) {
  using voxpix::detail::number_text;
  if (value >= min && value <= max) return;
  throw InvalidArgument(std::string(name) + " must be from " + number_text(min) + " to " +
                        number_text(max) + ", not " + number_text(value));
}

}  // namespace

void check_stopping(int max_iterations, double tolerance) {
  check_range("max_iterations", max_iterations, 1, 10000);
  check_range("tolerance", tolerance, 1e-6, 1);
}

void check_parameters(const Parameters& parameters) {
  const auto& sizes = parameters.voxel_sizes;
  check_range("the number of voxel sizes", static_cast<double>(sizes.size()), 1, kMaxLevels);
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    check_range("a voxel size", sizes[level], 1e-4, 1e5);
    if (level > 0 && sizes[level] >= sizes[level - 1]) {
      throw InvalidArgument("voxel sizes must go from coarse to fine, as in 6,2,1");
    }
  }
  check_range("neighbours", static_cast<int>(parameters.neighbours), 0, 2);
  check_stopping(parameters.max_iterations, parameters.tolerance);
  check_range("min_matched_share", parameters.min_matched_share, 0, 1);
  check_range("min_fit", parameters.min_fit, 0, 1);
  check_range("min_agreement", parameters.min_agreement, 0, 1);
  check_range("min_stiffness", parameters.min_stiffness, 0, 1);
  check_range("outlier_ratio", parameters.outlier_ratio, 0.001, 0.999);
  check_range("min_voxel_points", parameters.min_voxel_points, 3, 1e9);
}

void check_count(std::size_t points, const char* name) {
  if (points <= kMaxPoints) return;
  throw InvalidArgument(std::string(name) + ": more than " + std::to_string(kMaxPoints) +
                        " points");
}

void check_cloud(PointView cloud, const char* name) {
  voxpix::detail::check_points(cloud, name);
  check_count(cloud.size, name);
}

void check_leaf(double leaf) { check_range("the leaf", leaf, 1e-6, 1e6); }

void check_guess(const Pose& guess, const char* name) {
  constexpr double kFloatNoise = 1e-5;  // as inverting a matrix of floats leaves it
  if (!((guess.matrix().row(3) - Eigen::RowVector4d::UnitW()).norm() < kFloatNoise)) {
    throw InvalidArgument(std::string(name) +
                          "'s last row is not 0 0 0 1; is its matrix transposed?");
  }
  const Eigen::Matrix3d turn = guess.linear();
  if (!(guess.translation().array().abs() < 1e30).all() ||
      !((turn * turn.transpose() - Eigen::Matrix3d::Identity()).norm() < 1e-2) ||
      turn.determinant() < 0) {
    throw InvalidArgument(std::string(name) + " is not a finite rigid motion");
  }
}

double peak_score(double voxel_size, double outlier_ratio) {
  return std::log1p(inlier_odds(voxel_size, outlier_ratio));
}

double sharpness(double voxel_size, double outlier_ratio) {
  const double at_one_sigma = std::log1p(inlier_odds(voxel_size, outlier_ratio) * std::exp(-0.5));
  return -2 * std::log(at_one_sigma / peak_score(voxel_size, outlier_ratio));
}

Levels plan_levels(const Parameters& parameters) {
  check_parameters(parameters);
  Levels levels{{}, static_cast<int>(parameters.voxel_sizes.size())};
  for (int level = 0; level < levels.count; ++level) {
    const double size = parameters.voxel_sizes[level];
    const double blur = level + 1 < levels.count ? kCoarseSmoothing * size : 0;
    levels.at[level] = {static_cast<float>(size), 1 / static_cast<float>(size),
                        static_cast<float>(sharpness(size, parameters.outlier_ratio)),
                        static_cast<float>(blur * blur),
                        static_cast<unsigned>(parameters.min_voxel_points)};
  }
  return levels;
}

int cells_searched(Neighbours neighbours) {
  if (neighbours == Neighbours::own) return 1;
  return neighbours == Neighbours::faces ? 7 : 27;
}

}  // namespace voxpix::ndt::detail
