// GCC 14 sees an uninitialised value inside Eigen's SVD, as PCL's NDT instantiates it.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <pcl/common/transforms.h>
#include <pcl/point_types.h>
#include <pcl/registration/ndt.h>

#include "common/checks.hpp"
#include "ndt/parameters.hpp"
#include "problems/ndt/variants.hpp"

namespace voxpix::harness {
namespace {

using Cloud = pcl::PointCloud<pcl::PointXYZ>;

/// Opens up what PCL keeps protected.
struct OpenNdt : pcl::NormalDistributionsTransform<pcl::PointXYZ, pcl::PointXYZ> {
  std::size_t voxels() { return target_cells_.getCentroids()->size(); }

  /// The score with its gradient and Hessian, as each of PCL's iterations computes them.
  double score_at(const Eigen::Affine3f& pose, Cloud& moved) {
    gauss_d1_ = -ndt::detail::peak_score(resolution_, outlier_ratio_);
    gauss_d2_ = ndt::detail::sharpness(resolution_, outlier_ratio_);
    point_jacobian_.setIdentity();
    point_hessian_.setZero();
    pcl::transformPointCloud(*input_, moved, pose);
    Eigen::Matrix<double, 6, 1> vector;
    vector << pose.translation().cast<double>(), pose.linear().eulerAngles(0, 1, 2).cast<double>();
    Eigen::Matrix<double, 6, 1> gradient;
    Eigen::Matrix<double, 6, 6> hessian;
    return computeDerivatives(gradient, hessian, moved, vector);
  }
};

/// Returns the number of points dropped.
std::size_t copy_usable(PointView points, const char* name, Cloud& cloud) {
  detail::check_on_host(points.memory, name);
  cloud.clear();
  for (std::size_t index = 0; index < points.size; ++index) {
    const ndt::detail::Float3 point = ndt::detail::load_point(points[index]);
    if (is_usable(point)) cloud.emplace_back(point.x, point.y, point.z);
  }
  return points.size - cloud.size();
}

ndt::Parameters as_pcl_has_them(ndt::Parameters parameters) {
  ndt::detail::check_parameters(parameters);
  parameters.voxel_sizes = {parameters.voxel_sizes.back()};
  parameters.neighbours = ndt::Neighbours::radius;
  return parameters;
}

/// PCL keeps its map inside its solver.
class PclNdt final : public ndt::detail::Map, public ndt::detail::Solver {
 public:
  explicit PclNdt(const NdtSetup& setup) : parameters_(as_pcl_has_them(setup.parameters)) {
    ndt_.setResolution(static_cast<float>(parameters_.voxel_sizes[0]));
    ndt_.setStepSize(setup.pcl.step);
    ndt_.setTransformationEpsilon(setup.pcl.epsilon);
    ndt_.setMaximumIterations(parameters_.max_iterations);
    // NDT never searches the target's own k-d tree, so the base class is told not to build it.
    ndt_.setSearchMethodTarget(std::make_shared<pcl::search::KdTree<pcl::PointXYZ>>(), true);
  }

  const ndt::Parameters& parameters() const { return parameters_; }

 private:
  void build(PointView target) override {
    counts_ = {0, copy_usable(target, "target", *target_), 0};
    if (target_->empty()) return;
    ndt_.setInputTarget(target_);
    counts_.voxels = ndt_.voxels();
  }

  ndt::detail::Counts solve(const Map& /*itself*/, const ndt::detail::Job& job) override {
    counts_.source_dropped = copy_usable(job.source, "source", *source_);
    for (std::size_t guess = 0; guess < job.count; ++guess) {
      ndt::detail::Solution& solution = job.solutions[guess] = {job.guesses[guess]};
      if (!source_->empty() && counts_.voxels > 0) improve(solution, job.schedule.max_iterations);
    }
    return counts_;
  }

  void improve(ndt::detail::Solution& solution, int max_iterations) {
    const double peak =
        ndt::detail::peak_score(parameters_.voxel_sizes[0], parameters_.outlier_ratio);
    const Eigen::Matrix4f start = solution.pose.matrix().cast<float>();
    ndt_.setInputSource(source_);
    if (max_iterations == 0) {
      solution.score = ndt_.score_at(Eigen::Affine3f(start), moved_) / peak;
      return;
    }
    ndt_.align(moved_, start);
    solution.pose.matrix() = ndt_.getFinalTransformation().cast<double>();
    solution.iterations = ndt_.getFinalNumIteration();
    solution.score = ndt_.getTransformationLikelihood() * source_->size() / peak;
  }

  ndt::Parameters parameters_;
  OpenNdt ndt_;
  Cloud::Ptr target_ = std::make_shared<Cloud>();
  Cloud::Ptr source_ = std::make_shared<Cloud>();
  Cloud moved_;
  ndt::detail::Counts counts_;
};

}  // namespace

ndt::detail::Engine make_pcl_ndt(const NdtSetup& setup) {
  const auto both = std::make_shared<PclNdt>(setup);
  return {both->parameters(), setup.execution, both, both};
}

}  // namespace voxpix::harness
