#pragma once

#include <algorithm>
#include <memory>

#include <pcl/common/transforms.h>
#include <pcl/registration/registration.h>

#include <voxpix/adaptors/detail/lazy_kd_tree.hpp>
#include <voxpix/adaptors/detail/target_cells.hpp>
#include <voxpix/ndt.hpp>

namespace voxpix {

enum NeighborSearchMethod { KDTREE, DIRECT26, DIRECT7, DIRECT1 };

/// Takes the place of pcl::NormalDistributionsTransform. docs/library.md lists the differences.
template <class PointSource, class PointTarget, class Scalar = float>
class NormalDistributionsTransform : public pcl::Registration<PointSource, PointTarget, Scalar> {
  using Base = pcl::Registration<PointSource, PointTarget, Scalar>;

 public:
  using Ptr = pcl::shared_ptr<NormalDistributionsTransform>;
  using ConstPtr = pcl::shared_ptr<const NormalDistributionsTransform>;
  using Matrix4 = typename Base::Matrix4;
  using Affine3 = Eigen::Transform<Scalar, 3, Eigen::Affine>;

  explicit NormalDistributionsTransform(const Execution& execution = {})
      : registration_(parameters_, execution) {
    this->reg_name_ = "voxpix::NormalDistributionsTransform";
    this->max_iterations_ = parameters_.max_iterations;
    this->setSearchMethodTarget(lazy_tree_, true);
  }

  /// A copy builds a map of its own.
  NormalDistributionsTransform(const NormalDistributionsTransform& other)
      : NormalDistributionsTransform(other.registration_.execution()) {
    *this = other;
  }
  NormalDistributionsTransform& operator=(const NormalDistributionsTransform& other) {
    if (this == &other) return *this;
    Base::operator=(other);
    step_size_ = other.step_size_;
    result_ = other.result_;
    if (this->tree_ == other.lazy_tree_) this->tree_ = lazy_tree_;
    lazy_tree_->defer(other.lazy_tree_->getInputCloud());
    rebuild(other.parameters_, other.registration_.execution());
    return *this;
  }

  void setInputTarget(const typename Base::PointCloudTargetConstPtr& cloud) override {
    Base::setInputTarget(cloud);
    lazy_tree_->defer(this->target_);
    build_map();
  }

  /// The finest voxel size. The solve first visits six and two times that.
  void setResolution(float resolution) {
    change(&ndt::Parameters::voxel_sizes, {6.0 * resolution, 2.0 * resolution, resolution});
  }
  float getResolution() const { return static_cast<float>(parameters_.voxel_sizes.back()); }

  /// Kept for the getter alone: a trust region sets each step's length.
  void setStepSize(double step_size) { step_size_ = step_size; }
  double getStepSize() const { return step_size_; }

  void setOutlierRatio(double ratio) { change(&ndt::Parameters::outlier_ratio, ratio); }
  double getOutlierRatio() const { return parameters_.outlier_ratio; }
  // As PCL 1.13 spells them.
  void setOulierRatio(double ratio) { setOutlierRatio(ratio); }
  double getOulierRatio() const { return getOutlierRatio(); }

  /// As in PCL, fewer than three means three.
  void setMinPointPerVoxel(unsigned points) {
    change(&ndt::Parameters::min_voxel_points, static_cast<int>(std::max(points, 3U)));
  }
  void setNeighbours(ndt::Neighbours rule) { change(&ndt::Parameters::neighbours, rule); }
  void setNumberOfThreads(unsigned threads = 0) {
    Execution changed = registration_.execution();
    changed.threads = static_cast<int>(threads);
    if (changed.threads != registration_.execution().threads) rebuild(parameters_, changed);
  }

  // As ndt_omp has them.
  void setNumThreads(int threads) { setNumberOfThreads(std::max(threads, 0)); }
  /// Takes ndt_omp's own enumerators too. DIRECT26 searches the same cells as KDTREE, and counts as
  /// it.
  void setNeighborhoodSearchMethod(int method) {
    detail::require(method >= KDTREE && method <= DIRECT1,
                    "there is no such neighbourhood search method");
    setNeighbours(method == DIRECT1   ? ndt::Neighbours::own
                  : method == DIRECT7 ? ndt::Neighbours::faces
                                      : ndt::Neighbours::radius);
  }

  /// ndt_omp's measure of a cloud that is already moved: each point's mean over its neighbours of
  /// -d1 exp(...) - d3, averaged. It runs on getTargetCells.
  double calculateScore(const typename Base::PointCloudSource& moved) const {
    return detail::mean_likelihood(getTargetCells(), moved, parameters_);
  }

  /// PCL's own grid of the finest size, made at the first call. It needs PCL's `filters` library.
  const pcl::VoxelGridCovariance<PointTarget>& getTargetCells() const {
    if (!cells_) cells_ = detail::make_cells<PointTarget>(lazy_tree_->getInputCloud(), parameters_);
    return *cells_;
  }

  double getTransformationLikelihood() const { return result_.transform_probability; }
  double getTransformationProbability() const { return result_.transform_probability; }
  int getFinalNumIteration() const { return result_.iterations; }
  /// The last alignment's status, covariance and quality figures.
  const ndt::Result& getResult() const { return result_; }

  /// From x, y, z and the turns about x, y and z, of which the last applies first.
  static void convertTransform(const Eigen::Matrix<double, 6, 1>& values, Affine3& transform) {
    Eigen::Affine3d pose(Eigen::Translation3d(values.head<3>()));
    for (int axis = 0; axis < 3; ++axis) {
      pose.rotate(Eigen::AngleAxisd(values[3 + axis], Eigen::Vector3d::Unit(axis)));
    }
    transform = pose.cast<Scalar>();
  }
  static void convertTransform(const Eigen::Matrix<double, 6, 1>& values, Matrix4& matrix) {
    Affine3 transform;
    convertTransform(values, transform);
    matrix = transform.matrix();
  }

 protected:
  void computeTransformation(typename Base::PointCloudSource& output,
                             const Matrix4& guess) override {
    // The base class's setters are not virtual, so their values are picked up here.
    const double epsilon = this->transformation_epsilon_ / getResolution();
    registration_.set_stopping(
        std::clamp(this->max_iterations_, 1, 10000),
        epsilon > 0 ? std::clamp(epsilon, 1e-4, 1e-2) : ndt::Parameters().tolerance);
    // PCL builds its tree here, from a cloud that the caller may refill afterwards.
    if (this->target_cloud_updated_ && this->tree_ == lazy_tree_) {
      lazy_tree_->defer(this->target_->makeShared());
      this->target_cloud_updated_ = false;
    }
    // PCL takes any matrix as a guess. It has filled `output` with the points that the indices
    // select.
    Pose start = Pose::Identity();
    start.affine() = guess.template topRows<3>().template cast<double>();
    if ((start.matrix().array().abs() < 1e30).all() && start.linear().determinant() > 0) {
      start.linear() = Eigen::Affine3d(start.matrix()).rotation();
      result_ = registration_.align(view_points(output), start);
    } else {
      result_ = registration_.align({});
      result_.status = ndt::Status::no_overlap;
    }
    this->converged_ = result_.converged();
    this->nr_iterations_ = result_.iterations;
    this->final_transformation_ = result_.pose.matrix().template cast<Scalar>();
    pcl::transformPointCloud(output, output, this->final_transformation_);
  }

 private:
  template <class Value>
  void change(Value ndt::Parameters::* member, const Value& value) {
    if (parameters_.*member == value) return;
    ndt::Parameters changed = parameters_;
    changed.*member = value;
    rebuild(changed, registration_.execution());
  }

  /// Settings that are refused change nothing.
  void rebuild(const ndt::Parameters& parameters, const Execution& execution) {
    registration_ = ndt::Registration(parameters, execution);
    parameters_ = parameters;
    build_map();
  }

  void build_map() {
    cells_.reset();
    if (this->target_) registration_.set_target(view_points(*this->target_));
  }

  ndt::Parameters parameters_;
  ndt::Registration registration_;
  std::shared_ptr<detail::LazyKdTree<PointTarget>> lazy_tree_ =
      std::make_shared<detail::LazyKdTree<PointTarget>>();
  mutable std::shared_ptr<const pcl::VoxelGridCovariance<PointTarget>> cells_;
  double step_size_ = 0.1;
  ndt::Result result_;
};

}  // namespace voxpix
