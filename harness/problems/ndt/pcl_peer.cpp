// GCC 14 sees an uninitialised value inside Eigen's SVD, as PCL's NDT instantiates it.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <pcl/common/transforms.h>
#include <pcl/point_types.h>
#include <pcl/registration/ndt.h>

#include "ndt/grid.hpp"
#include "ndt/parameters.hpp"
#include "problems/adapter.hpp"
#include "problems/ndt/variants.hpp"
#include "runner/motion.hpp"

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

void copy_usable(PointView points, Cloud& cloud) {
  cloud.clear();
  for (std::size_t index = 0; index < points.size; ++index) {
    const ndt::detail::Float3 point = ndt::detail::load_point(points[index]);
    if (is_usable(point)) cloud.emplace_back(point.x, point.y, point.z);
  }
}

/// PCL's longest step in metres, the squared step at which it stops, and its voxels in the case's
/// finest.
struct PclSettings {
  double step;
  double epsilon;
  double voxels = 1;
};

/// By tuning; 0 and the last are the most careful. 1 won a grid of steps from 0.1 to 1 and epsilons
/// from 0.03 to 0.001 on the koide pair, and 2 on the street. There most guesses lead to the peak
/// where the two sensors meet, unless the voxels are larger.
constexpr std::array<PclSettings, 6> kTunings{
    {{0.1, 1e-6}, {0.3, 3e-3}, {0.5, 1e-3}, {0.5, 1e-5, 2}, {0.5, 1e-3, 3}, {0.1, 1e-6}}};
constexpr PclSettings kDefaults{0.1, 0.1};

template <bool kIsTuned>
class PclNdt {
 public:
  static constexpr const char* kOperations = "ndt,ndt_evaluate";
  static constexpr const char* kParameters = "";
  static constexpr bool kTakesHostArrays = true;

  PclNdt(const voxpix_variant& /*variant*/, const Call& call)
      : first_(call),
        voxel_size_(call.settings().numbers("voxel_sizes").back()),
        fixed_target_(call.settings().number("fixed_target") != 0) {
    const PclSettings settings = kIsTuned ? kTunings.at(call.raw.tuning) : kDefaults;
    voxel_size_ *= settings.voxels;
    const bool may_coarsen =
        call.is("ndt") && voxel_size_ <= call.settings().numbers("voxel_sizes").front();
    if (settings.voxels > 1 && !may_coarsen) throw Unavailable("the case has no voxels that large");
    call.report("pcl_voxel_m", voxel_size_);
    call.report("pcl_step_m", settings.step);
    call.report("pcl_epsilon", settings.epsilon);
    ndt_.setResolution(static_cast<float>(voxel_size_));
    ndt_.setStepSize(settings.step);
    ndt_.setTransformationEpsilon(settings.epsilon);
    ndt_.setMaximumIterations(call.settings().integer("max_iterations"));
    // NDT never searches the target's own k-d tree, so the base class is told not to build it.
    ndt_.setSearchMethodTarget(std::make_shared<pcl::search::KdTree<pcl::PointXYZ>>(), true);
    if (fixed_target_) set_target(call);
  }

  ~PclNdt() { first_.report("iterations", ndt_.getFinalNumIteration()); }

  void run(const Call& call) {
    if (!fixed_target_) set_target(call);
    copy_usable(call.points(kSource), *source_);
    Pose pose = load_pose(call.data<double>(kGuesses));
    const Eigen::Matrix4f start = pose.matrix().cast<float>();
    const bool can_solve = has_voxels_ && !source_->empty();
    if (can_solve) ndt_.setInputSource(source_);
    if (call.is("ndt_evaluate")) {
      const double score = can_solve ? ndt_.score_at(Eigen::Affine3f(start), moved_) : 0;
      *call.data<SolveDetails>(kDetails) = {
          score, 0, -1, 0, static_cast<double>(ndt::Neighbours::radius), 1, {}};
    } else if (can_solve) {
      ndt_.align(moved_, start);
      pose.matrix() = ndt_.getFinalTransformation().template cast<double>();
    }
    store_pose(pose, call.data<double>(kPoses));
  }

 private:
  void set_target(const Call& call) {
    copy_usable(call.points(kTarget), *target_);
    if (!target_->empty()) ndt_.setInputTarget(target_);
    has_voxels_ = !target_->empty() && ndt_.voxels() > 0;
  }

  Call first_;
  double voxel_size_;
  bool fixed_target_;
  bool has_voxels_ = false;
  OpenNdt ndt_;
  Cloud::Ptr target_ = std::make_shared<Cloud>();
  Cloud::Ptr source_ = std::make_shared<Cloud>();
  Cloud moved_;
};

}  // namespace

Variant pcl_ndt_variant() {
  Variant variant = built_in<PclNdt<true>>("pcl", Role::peer, Processor::serial);
  variant.tunings = {1, 2, 3, 4, 5};
  return variant;
}

Variant pcl_defaults_variant() {
  return built_in<PclNdt<false>>("pcl_defaults", Role::peer, Processor::serial)
      .inexact("PCL's default settings stop early");
}

}  // namespace voxpix::harness
