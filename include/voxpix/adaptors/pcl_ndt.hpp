#pragma once

#include <algorithm>
#include <memory>

#include <pcl/common/transforms.h>
#include <pcl/registration/registration.h>

#include <voxpix/adaptors/detail/lazy_kd_tree.hpp>
#include <voxpix/ndt.hpp>

namespace voxpix {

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
    defer_kd_tree();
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
    defer_kd_tree();
    rebuild(other.parameters_, other.registration_.execution());
    return *this;
  }

  void setInputTarget(const typename Base::PointCloudTargetConstPtr& cloud) override {
    Base::setInputTarget(cloud);
    defer_kd_tree();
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
    // It has filled `output` with the source points that the indices select.
    result_ = registration_.align(view_points(output), Pose(guess.template cast<double>()));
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
    if (this->target_) registration_.set_target(view_points(*this->target_));
  }

  void defer_kd_tree() {
    this->setSearchMethodTarget(std::make_shared<detail::LazyKdTree<PointTarget>>(this->target_),
                                true);
  }

  ndt::Parameters parameters_;
  ndt::Registration registration_;
  double step_size_ = 0.1;
  ndt::Result result_;
};

}  // namespace voxpix
