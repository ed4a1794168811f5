// GCC 12 sees an uninitialised value inside Eigen's SVD, as PCL's NDT instantiates it.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <pcl/point_types.h>
#include <pcl/registration/ndt.h>

#include <voxpix/adaptors/pcl_ndt.hpp>

#include "ndt/support.hpp"

namespace voxpix::ndt {
namespace {

using Point = pcl::PointXYZI;
using Cloud = pcl::PointCloud<Point>;
using Ours = voxpix::NormalDistributionsTransform<Point, Point>;

Cloud::Ptr cloud_of(const Points& points) {
  auto cloud = std::make_shared<Cloud>();
  for (const auto& [x, y, z] : points) cloud->emplace_back(x, y, z, 7.0F);
  return cloud;
}

/// A PCL program, which takes either class.
template <class Ndt>
Pose run_program(Ndt& ndt, Cloud& aligned) {
  ndt.setTransformationEpsilon(1e-6);
  ndt.setStepSize(0.1);
  ndt.setResolution(1);
  ndt.setMaximumIterations(50);
  ndt.setInputSource(cloud_of(datasets::take_evenly(view_points(street().source), 3000)));
  ndt.setInputTarget(cloud_of(street().target));
  ndt.align(aligned, datasets::make_pose({0.4, 0.1, 0}, 0, 0, 0.5).matrix().cast<float>());
  return Pose(ndt.getFinalTransformation().template cast<double>());
}

TEST(PclAdaptor, RunsAPclProgramToPclsAnswer) {
  pcl::NormalDistributionsTransform<Point, Point> theirs;
  Ours ours;
  ours.setNeighbours(Neighbours::radius);
  Cloud their_cloud;
  Cloud our_cloud;

  EXPECT_TRUE(
      is_near(run_program(ours, our_cloud), run_program(theirs, their_cloud), {0.005, 0.03}));

  EXPECT_TRUE(ours.hasConverged());
  EXPECT_GT(ours.getFinalNumIteration(), 0);
  EXPECT_NEAR(ours.getTransformationLikelihood(), theirs.getTransformationLikelihood(), 0.01);
  EXPECT_NEAR(ours.getFitnessScore(1.0), theirs.getFitnessScore(1.0), 1e-3);
  ASSERT_EQ(our_cloud.size(), their_cloud.size());
  EXPECT_LT((our_cloud[9].getVector3fMap() - their_cloud[9].getVector3fMap()).norm(), 0.02);
  EXPECT_EQ(our_cloud[9].intensity, 7);
}

TEST(PclAdaptor, BuildsTheKdTreeOnlyForAFitnessScore) {
  Ours ndt;
  pcl::Registration<Point, Point>& base = ndt;
  Cloud aligned;
  run_program(ndt, aligned);
  const auto tree =
      std::dynamic_pointer_cast<voxpix::detail::LazyKdTree<Point>>(base.getSearchMethodTarget());
  ASSERT_TRUE(tree);
  EXPECT_FALSE(tree->is_built());

  const double near = base.getFitnessScore();
  EXPECT_TRUE(tree->is_built());

  ndt.setInputTarget(cloud_of({{500, 0, 0}}));
  ndt.align(aligned);
  EXPECT_FALSE(ndt.hasConverged());
  EXPECT_EQ(ndt.getResult().status, Status::no_valid_voxel);
  EXPECT_GT(base.getFitnessScore(), 1000 * near);
}

TEST(PclAdaptor, RebuildsItsMapForANewResolutionAndHonoursIndices) {
  Ours ndt;
  Cloud aligned;
  run_program(ndt, aligned);
  const double fine = ndt.getTransformationLikelihood();
  ndt.setResolution(2);
  ndt.setIndices(0, 0, 1, 2000);
  ndt.align(aligned);
  EXPECT_EQ(aligned.size(), 2000U);
  EXPECT_GT(ndt.getTransformationLikelihood(), 1.5 * fine);
  const double at_usual_ratio = ndt.getTransformationLikelihood();
  ndt.setOulierRatio(0.2);
  ndt.align(aligned);
  EXPECT_GT(ndt.getTransformationLikelihood(), 1.1 * at_usual_ratio);
  EXPECT_THROW(ndt.setResolution(0), InvalidArgument);
}

TEST(PclAdaptor, MapsTheTargetAsItWasWhenSet) {
  Ours ndt;
  const Cloud::Ptr reused = cloud_of(street().target);
  ndt.setInputTarget(reused);
  *reused = *cloud_of(street().source);
  ndt.setInputSource(reused);
  ndt.setMaximumIterations(60);
  ndt.setTransformationEpsilon(0.002);
  Cloud aligned;
  ndt.align(aligned);
  EXPECT_TRUE(is_near(ndt.getResult().pose, street().truth, {0.03, 0.2}));
  ndt.setMaximumIterations(1);
  ndt.align(aligned);
  EXPECT_EQ(ndt.getResult().status, Status::iteration_limit);
}

TEST(PclAdaptor, ScoresAgainstTheTargetAsItWasAlignedTo) {
  Ours ndt;
  const Cloud::Ptr reused = cloud_of(street().target);
  ndt.setInputTarget(reused);
  ndt.setInputSource(reused->makeShared());
  Cloud aligned;
  ndt.align(aligned);
  *reused = *cloud_of({{500, 0, 0}});
  pcl::Indices nearest;
  std::vector<float> distances;
  ASSERT_EQ(ndt.getSearchMethodTarget()->nearestKSearch(77, 1, nearest, distances), 1);
  EXPECT_EQ(nearest[0], 77);
  EXPECT_LT(ndt.getFitnessScore(), 1e-3);
}

TEST(PclAdaptor, KeepsTheCallersTree) {
  Ours ndt;
  const auto tree = std::make_shared<pcl::search::KdTree<Point>>();
  ndt.setSearchMethodTarget(tree);
  Cloud aligned;
  run_program(ndt, aligned);
  EXPECT_EQ(ndt.getSearchMethodTarget(), tree);
  EXPECT_EQ(tree->getInputCloud(), ndt.getInputTarget());
}

TEST(PclAdaptor, ReturnsFromAnyGuess) {
  Ours ndt;
  Cloud aligned;
  const Pose expected = run_program(ndt, aligned);
  Eigen::Matrix4f guess = expected.matrix().cast<float>();
  guess.topLeftCorner<3, 3>() *= 1.004F;
  ndt.align(aligned, guess);
  EXPECT_TRUE(ndt.hasConverged() && is_near(ndt.getResult().pose, expected, {0.005, 0.03}));
  guess(0, 3) = NAN;
  ndt.align(aligned, guess);
  EXPECT_FALSE(ndt.hasConverged());
  EXPECT_TRUE(ndt.getFinalTransformation().allFinite());
}

TEST(PclAdaptor, HasNdtOmpsCalls) {
  Ours ndt;
  ndt.setNumThreads(2);
  ndt.setNeighborhoodSearchMethod(DIRECT1);
  Cloud aligned;
  run_program(ndt, aligned);
  EXPECT_GT(ndt.getTargetCells().getInputCloud()->size(), 0U);
  // With one neighbour it is the score, less d3 for each point that has one.
  const Result& result = ndt.getResult();
  EXPECT_NEAR(ndt.calculateScore(aligned),
              result.transform_probability + std::log(0.55) * result.matched_share, 0.02);
}

TEST(PclAdaptor, GivesACopyAMapOfItsOwn) {
  Ours ndt;
  Cloud aligned;
  run_program(ndt, aligned);
  Ours copy = ndt;
  ndt.setInputTarget(cloud_of({{500, 0, 0}}));
  copy.align(aligned);
  EXPECT_TRUE(copy.hasConverged());
  EXPECT_LT(copy.getFitnessScore(), 10);
}

TEST(PclAdaptor, ConvertsAVectorToPclsMatrix) {
  Eigen::Matrix<double, 6, 1> values;
  values << 1, 2, 3, 0.1, -0.2, 0.3;
  Eigen::Matrix4f ours;
  Eigen::Matrix4f theirs;
  voxpix::NormalDistributionsTransform<Point, Point, float>::convertTransform(values, ours);
  pcl::NormalDistributionsTransform<Point, Point>::convertTransform(values, theirs);
  EXPECT_TRUE(ours.isApprox(theirs));
}

}  // namespace
}  // namespace voxpix::ndt
