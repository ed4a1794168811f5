#include <limits>

#include <gmock/gmock.h>

#include <voxpix/local_frame.hpp>

#include "ndt/support.hpp"

namespace voxpix::ndt {
namespace {

ON_EACH_BACKEND(Verdict);
ON_EACH_BACKEND(RealMap);

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

Points joined(Points first, const Points& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Points shifted(Points points, float x) {
  for (auto& point : points) point[0] += x;
  return points;
}

/// An exactly flat floor 40 m square or, with `walls`, a corridor as long.
Points floor_along_x(std::uint64_t seed, bool walls) {
  datasets::Random random(seed);
  Points points;
  for (int index = 0; index < 12000; ++index) {
    const auto x = static_cast<float>(random.uniform(-20, 20));
    const auto across = static_cast<float>(random.uniform(-2.4, 2.4));
    points.push_back({x, walls ? across : 8 * across, -1.5F});
    if (walls) points.push_back({x, index % 2 == 0 ? 2.4F : -2.4F, across + 0.9F});
  }
  return points;
}

/// A round wall on a floor, which leaves the heading free.
Points silo(std::uint64_t seed) {
  datasets::Random random(seed);
  Points points;
  for (int index = 0; index < 20000; ++index) {
    const bool on_wall = index % 2 == 0;
    const double radius = on_wall ? 8 : 8 * std::sqrt(random.uniform());
    const double angle = random.uniform(0, 2 * M_PI);
    points.push_back({static_cast<float>(radius * std::cos(angle)),
                      static_cast<float>(radius * std::sin(angle)),
                      static_cast<float>(on_wall ? random.uniform(-1.7, 3) : -1.7)});
  }
  return points;
}

Points roughened(Points points, double sigma) {
  datasets::Random random(points.size());
  for (auto& point : points) {
    for (float& coordinate : point) coordinate += static_cast<float>(random.noise(sigma));
  }
  return points;
}

TEST_P(Verdict, NamesWhatIsMissing) {
  const Points unusable{{0, 0, 0}, {kNan, 1, 1}, {1, kInfinity, 1}};
  EXPECT_EQ(align(street().target, {}).status, Status::empty_source);
  EXPECT_EQ(align(street().target, unusable).status, Status::empty_source);
  EXPECT_EQ(align({}, street().source).status, Status::empty_target);
  EXPECT_EQ(align(unusable, street().source).status, Status::empty_target);
  EXPECT_EQ(align(Points(5, {1, 2, 3}), street().source).status, Status::no_valid_voxel);
  EXPECT_EQ(align(Points(500, {1, 2, 3}), street().source).status, Status::no_valid_voxel);
  EXPECT_EQ(align(street().target, shifted(street().source, 1000)).status, Status::no_overlap);
  EXPECT_EQ(Registration({}, {GetParam()}).align(view_points(street().source)).status,
            Status::empty_target);
}

TEST_P(Verdict, IsNotConvergedAtTheIterationCap) {
  Parameters parameters;
  parameters.max_iterations = 1;
  const Result result =
      align(street().target, street().source, parameters, datasets::make_pose({1, 1, 0}, 0, 0, 15));
  EXPECT_EQ(result.status, Status::iteration_limit);
  EXPECT_EQ(result.iterations, 1);
}

TEST_P(Verdict, IsAPoorFitOnAnotherStreet) {
  const Pose across = datasets::make_pose({0, 0, 0}, 0, 0, 90);
  EXPECT_EQ(align(street().target, datasets::street_pair(2, 3000).source, {}, across).status,
            Status::poor_fit);
}

TEST_P(Verdict, IsNotConvergedOnAHandfulOfPoints) {
  Registration registration = mapped(street().target);
  for (std::size_t count = 1; count < 30; ++count) {
    const Points few = datasets::take_evenly(view_points(street().source), count);
    const Result result = registration.align(view_points(few));
    EXPECT_FALSE(result.converged()) << count;
    EXPECT_TRUE(result.pose.matrix().allFinite());
  }
}

TEST_P(Verdict, IsDegenerateOnRoughAndRoundSurfacesUnderEveryRule) {
  const std::pair<Points, Points> scenes[] = {{floor_along_x(1, false), floor_along_x(2, false)},
                                              {floor_along_x(1, true), floor_along_x(2, true)},
                                              {silo(1), silo(2)}};
  for (const auto& [target, source] : scenes) {
    for (const double sigma : {0.02, 0.1}) {
      const Points scan = roughened(datasets::take_evenly(view_points(source), 1999), sigma);
      for (const Neighbours rule : {Neighbours::own, Neighbours::faces, Neighbours::radius}) {
        const Result result = align(roughened(target, sigma), scan, {{6, 2, 1}, rule});
        EXPECT_FALSE(result.converged());
        EXPECT_GT(result.weak_directions.cols(), 0);
      }
    }
  }
}

TEST_P(Verdict, IsConvergedOnOpenGroundThatAFewBushesFix) {
  const auto heath = [](std::uint64_t seed) {
    Points points = roughened(floor_along_x(seed, false), 0.1);
    datasets::Random random(seed);
    for (int index = 0; index < 2400; ++index) {
      const double angle = index % 6;
      points.push_back({static_cast<float>(16 * std::cos(angle) + random.noise(0.4)),
                        static_cast<float>(16 * std::sin(angle) + random.noise(0.4)),
                        static_cast<float>(random.noise(0.4))});
    }
    return points;
  };
  const Result result = align(heath(1), heath(2));
  EXPECT_EQ(result.status, Status::converged);
  EXPECT_TRUE(is_near(result.pose, Pose::Identity(), {0.1, 0.5}));
}

TEST_P(Verdict, GivesACloudAFitOfOneToItselfAtEveryVoxelSize) {
  const Points cloud = datasets::corner_pair(1, 2000).target;
  for (const double size : {0.3, 1.0, 3.0}) {
    Registration registration = mapped(cloud, {{size}, Neighbours::own});
    EXPECT_NEAR(registration.evaluate(view_points(cloud), Pose::Identity()).fit, 1, 0.2) << size;
  }
}

TEST_P(Verdict, IsNeverConvergedBeforeTheFinestLevel) {
  Registration registration = mapped(street().target);
  for (const int levels : {1, 2}) {
    EXPECT_EQ(registration.align(view_points(street().source), Pose::Identity(), levels).status,
              Status::coarse);
  }
}

TEST_P(Verdict, GivesThreeWeakDirectionsOnAPlane) {
  const Result result = align(floor_along_x(1, false), floor_along_x(2, false));
  EXPECT_EQ(result.status, Status::degenerate);
  ASSERT_EQ(result.weak_directions.cols(), 3);
  EXPECT_LT(result.weak_directions.middleRows<3>(2).norm(), 0.05);  // no height, roll or pitch
  EXPECT_NEAR(result.pose.translation().z(), 0, 1e-3);
}

TEST_P(Verdict, GivesACorridorsAxisAsItsWeakDirection) {
  const Result result = align(floor_along_x(1, true), floor_along_x(2, true));
  EXPECT_EQ(result.status, Status::degenerate);
  ASSERT_EQ(result.weak_directions.cols(), 1);
  EXPECT_GT(std::abs(result.weak_directions(0, 0)), 0.99);
  EXPECT_GT(result.covariance(0, 0), 30 * result.covariance(1, 1));
}

TEST_P(Verdict, OwnsUpToTheErrorAlongARawScansCorridor) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const datasets::ScanPair pair = datasets::corridor_pair(seed, false, 8000);
    const Result result = align(pair.target, pair.source);
    EXPECT_EQ(result.status, Status::degenerate);
    ASSERT_EQ(result.weak_directions.cols(), 1);
    EXPECT_GT(std::abs(result.weak_directions(0, 0)), 0.99);
    EXPECT_GT(result.covariance(0, 0), 1);
    EXPECT_LT(result.covariance(1, 1), 0.01);
  }
}

TEST_P(Verdict, RefusesASceneNoLargerThanAVoxelOrTwo) {
  Points small = street().target;
  for (auto& point : small) {
    for (float& coordinate : point) coordinate /= 100;
  }
  EXPECT_EQ(align(small, small).status, Status::no_valid_voxel);
  const Result scaled = align(small, small, {{0.06, 0.02, 0.01}});
  EXPECT_TRUE(scaled.converged());
}

TEST_P(Verdict, GivesARefusedPoseAHugeCovariance) {
  const Result result = align(street().target, datasets::street_pair(2, 3000).source, {},
                              datasets::make_pose({0, 0, 0}, 0, 0, 90));
  EXPECT_GE(result.covariance.diagonal().head<3>().minCoeff(), 36);
}

TEST(Covariance, MatchesTheErrorsAtAnyThinning) {
  for (const double leaf : {0.0, 0.1, 0.3}) {
    std::vector<double> nees;
    for (std::uint64_t seed = 1; seed <= 21; ++seed) {
      datasets::ScanPair pair = seed % 3 == 0 ? datasets::street_pair(seed, 15000)
                                              : datasets::corridor_pair(seed, seed % 3 == 1, 15000);
      for (Points* cloud : {&pair.target, &pair.source}) {
        if (leaf > 0) *cloud = datasets::downsample(view_points(*cloud), leaf);
      }
      Registration registration({}, {Backend::cpu});
      registration.set_target(view_points(pair.target));
      const Result result = registration.align(view_points(pair.source));
      const Eigen::AngleAxisd turn(result.pose.linear() * pair.truth.linear().transpose());
      Vector6 error;
      error << result.pose.translation() - pair.truth.translation(), turn.angle() * turn.axis();
      nees.push_back(error.dot(result.covariance.inverse() * error));
      EXPECT_TRUE(!result.converged() || is_near(result.pose, pair.truth, {0.15, 1})) << seed;
    }
    std::sort(nees.begin(), nees.end());
    EXPECT_THAT(nees[nees.size() / 2], testing::AllOf(testing::Gt(2), testing::Lt(12))) << leaf;
  }
}

TEST_P(Verdict, IsNotFooledByARealCorridorsRings) {
  SKIP_WITHOUT_DATA("sequences/corridor");
  const auto folder = datasets::real_data("sequences/corridor");
  for (const auto& [first, step] : {std::pair(10, 0.48), {20, 0.63}}) {
    const auto scan = [&](int index) {
      return datasets::read_cloud(folder / (std::to_string(index) + ".pcd"));
    };
    const datasets::Cloud target = scan(first), source = scan(first + 1);
    Registration registration({}, {GetParam()});
    registration.set_target(target.view());
    const Result result = registration.align(source.view());
    const double error = std::abs(result.pose(1, 3) - step);
    EXPECT_TRUE(error < 0.15 ||
                (!result.converged() && error < std::sqrt(result.covariance(1, 1))));
  }
}

TEST_P(Verdict, RefusesBadParametersByName) {
  const auto refusal = [](const char* words) {
    return testing::ThrowsMessage<InvalidArgument>(testing::HasSubstr(words));
  };
  EXPECT_THAT([] { mapped({}, {{0}}); }, refusal("voxel size"));
  EXPECT_THAT([] { mapped({}, {{kNan}}); }, refusal("voxel size"));
  EXPECT_THAT([] { mapped({}, {{1, 2}}); }, refusal("coarse to fine"));
  EXPECT_THAT([] { mapped({}, {{1}, Neighbours::own, 0}); }, refusal("max_iterations"));
  EXPECT_THAT([] { mapped({}).align({}, Pose::Identity(), 4); }, refusal("levels"));
  EXPECT_THAT([] { mapped({}).align({}, Pose(Eigen::Matrix4d::Zero())); }, refusal("guess"));
  EXPECT_THAT([] { mapped({}).search({}, {}); }, refusal("guesses"));
  EXPECT_THAT([] { mapped({}).set_target({nullptr, 3}); }, refusal("target"));
  EXPECT_THAT([] { guesses_around(Pose::Identity(), 1e9, 1); }, refusal("smaller radius"));
}

TEST_P(RealMap, DropsAndCountsUnusablePoints) {
  Points junk(2000, {0, 0, 0});
  junk.insert(junk.end(), {{kNan, 1, 1}, {1, -kInfinity, 1}});
  const Result result = align(joined(junk, street().target), joined(street().source, junk));
  EXPECT_EQ(result.source_dropped, junk.size());
  EXPECT_EQ(result.target_dropped, junk.size());
  EXPECT_TRUE(is_near(result.pose, align(street().target, street().source).pose, {0.005, 0.05}));
}

TEST_P(RealMap, IsUnmovedByStrayPointsAndAFarCluster) {
  const Points strays{{1e4, 0, 0}, {-3e38F, 1e30F, 5}};
  const Points target = joined(joined(street().target, strays), shifted(street().target, 5e4));
  const Result result = align(target, joined(street().source, strays));
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(is_near(result.pose, street().truth, {0.03, 0.2}));

  const Pose there(Eigen::Translation3d(5e4, 0, 0));
  EXPECT_TRUE(
      is_near(align(target, street().source, {}, there).pose, there * street().truth, {0.05, 0.2}));
}

TEST_P(RealMap, SettlesWhereFloatsAreCoarserThanTheTolerance) {
  const Points source = datasets::take_evenly(view_points(street().source), 4000);
  for (const float x : {17000.3F, 35000.7F, 50000.1F}) {
    Registration registration = mapped(shifted(street().target, x));
    const Result placed =
        registration.align(view_points(source), Pose(Eigen::Translation3d(x, 0, 0)));
    EXPECT_TRUE(placed.converged()) << x;
    EXPECT_LT(placed.iterations, 30);
    const Points far_source = shifted(source, x);
    EXPECT_TRUE(registration.align(view_points(far_source)).converged()) << x;
  }
}

TEST_P(RealMap, TakesAMillionPointsInOneVoxel) {
  datasets::Random random(3);
  Points cube(1'000'000);
  for (auto& point : cube) {
    for (float& coordinate : point) coordinate = static_cast<float>(random.uniform(0.001, 0.999));
  }
  // Uniform points have a variance of 1/12, so a point 0.25 off the mean has this weight.
  const Points probe{{0.75F, 0.5F, 0.5F}};
  const double expected = 2.217225 * std::exp(-0.433123 * 12 * 0.0625 / 2);
  Registration registration = mapped(cube, {{1}});
  EXPECT_NEAR(registration.evaluate(view_points(probe), Pose::Identity()).score, expected, 0.005);
  // The sums of as many source points must not overflow either.
  EXPECT_NEAR(registration.evaluate(view_points(cube), Pose::Identity()).fit, 0.95, 0.05);
}

TEST_P(RealMap, KeepsCentimetresInUtmThroughALocalFrame) {
  const Pose to_utm(Eigen::Translation3d(600000.25, 5400000.75, 312));
  std::vector<Eigen::Vector3d> map;
  for (const auto& [x, y, z] : street().target) map.push_back(to_utm * Eigen::Vector3d(x, y, z));
  const LocalFrame frame{{599000, 5401000, 300}};

  const Result result = align(frame.to_floats(map), street().source, {}, frame.to_local(to_utm));

  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(is_near(frame.to_world(result.pose), to_utm * street().truth, {0.03, 0.2}));
}

}  // namespace
}  // namespace voxpix::ndt
