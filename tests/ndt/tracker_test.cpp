#include <algorithm>
#include <future>
#include <iterator>

#include <gmock/gmock.h>

#include <voxpix/ndt_tracker.hpp>

#include "device/runtime.hpp"
#include "generators/scans.hpp"
#include "ndt/support.hpp"

namespace voxpix::ndt {
namespace {

class Drive : public EachBackend {
 protected:
  static const datasets::Drive& drive() {
    static const datasets::Drive generated = datasets::generate_drive(3, 24, 12000);
    return generated;
  }
};
INSTANTIATE_TEST_SUITE_P(Ndt, Drive, testing::Values(Backend::cpu, Backend::cuda), backend_name);

/// Returns from the ground alone, in a wedge ahead of the sensor.
Points patch_of_ground(const Points& scan) {
  Points patch;
  std::copy_if(scan.begin(), scan.end(), std::back_inserter(patch), [](const auto& point) {
    return point[2] < -1.6F && std::abs(point[1]) < 0.3F * point[0];
  });
  return patch;
}

/// A 16-beam lidar's scan of an endless corridor, whose surfaces all lie on the voxels' faces.
Points scan_of_narrow_corridor(datasets::Random& random) {
  Points scan;
  for (int column = 0; column < 1000; ++column) {
    for (int degrees = -15; degrees <= 15; degrees += 2) {
      const auto [x, y, z] =
          datasets::rotate(datasets::make_pose({}, 0, -degrees, 0.36 * column), {1, 0, 0});
      const double range = std::min(1 / std::abs(y), z < 0 ? -1 / z : 2 / z) + random.noise(0.02);
      const Eigen::Vector3f point = (range * Eigen::Vector3d(x, y, z)).cast<float>();
      if (range < 100) scan.push_back({point.x(), point.y(), point.z()});
    }
  }
  return scan;
}

TEST_P(Drive, KeepsBadScansOutOfTheMapAndRecovers) {
  Tracker tracker({}, {GetParam()});
  const Points elsewhere = datasets::corridor_pair(1, true, 8000).target, nothing;
  for (std::size_t at = 0; at < drive().scans.size(); ++at) {
    const bool is_bad = at == 8 || at == 9 || at == 15;
    const std::size_t voxels = is_bad ? tracker.map()->means().size() : 0;
    const Points& scan = !is_bad ? drive().scans[at] : at == 9 ? nothing : elsewhere;
    const Result result =
        tracker.track(view_points(scan), at == 0 ? std::optional(drive().truths[0]) : std::nullopt);
    if (is_bad) {
      EXPECT_THAT(result.status,
                  testing::Not(testing::AnyOf(Status::converged, Status::degenerate)));
      EXPECT_GT(result.covariance(0, 0), 1);
      EXPECT_EQ(tracker.map()->means().size(), voxels);
    } else {
      EXPECT_TRUE(is_near(result.pose, drive().truths[at], {0.25, 0.7})) << at;
    }
  }
}

TEST_P(Drive, StartsANewMapOnceTheSceneHasChanged) {
  Tracker tracker({}, {GetParam()});
  const Points first = datasets::corridor_pair(1, true).target;
  tracker.track(view_points(first));
  std::vector<bool> converged(6);
  for (std::size_t at = 0; at < converged.size(); ++at)
    converged[at] = tracker.track(view_points(drive().scans[0])).converged();
  EXPECT_THAT(converged, testing::ElementsAre(false, false, false, true, true, true));
}

TEST_P(Drive, DropsAFirstScanThatIsCutOrCovered) {
  Points covered(2000);
  datasets::Random random(1);
  for (auto& point : covered) {
    for (int axis = 0; axis < 3; ++axis) point[axis] = static_cast<float>(random.noise(0.1));
  }
  const Points cut(drive().scans[0].begin(), drive().scans[0].begin() + 1000);
  for (const Points& first : {covered, cut}) {
    Tracker tracker({}, {GetParam()});
    Result result = tracker.track(view_points(first), drive().truths[0]);
    for (std::size_t at = 1; at < 8; ++at) result = tracker.track(view_points(drive().scans[at]));
    EXPECT_EQ(result.status, Status::converged);
    EXPECT_TRUE(is_near(result.pose, drive().truths[7], {0.3, 1}));
  }
}

TEST_P(Drive, KeepsItsHeadingWhileItSeesOnlyGround) {
  Tracker tracker({}, {GetParam()});
  for (std::size_t at = 0; at < 6; ++at)
    tracker.track(view_points(drive().scans[at]), drive().truths[at]);
  for (std::size_t at = 8; at < 12; ++at) {
    const Points patch = patch_of_ground(drive().scans[at]);
    const Result result = tracker.track(view_points(patch), drive().truths[at]);
    EXPECT_FALSE(result.converged());
    EXPECT_TRUE(is_near(result.pose, drive().truths[at], {0.25, 1})) << at;
  }
}

TEST_P(Drive, IsNotHeldStillByTheRingsInANarrowCorridor) {
  for (int seed = 1; seed <= 6; ++seed) {
    datasets::Random random(seed);
    Tracker tracker({}, {GetParam()});
    for (int step = 0; step < 10; ++step) {
      const Pose truth = datasets::make_pose({0.8 * step, 0, 0}, 0, 0, 0);
      const Points scan = scan_of_narrow_corridor(random);
      const Result result = tracker.track(view_points(scan), truth);
      ASSERT_EQ(result.status, step == 0 ? Status::converged : Status::degenerate) << seed;
      EXPECT_TRUE(is_near(result.pose, truth, {0.4, 1})) << seed;
    }
  }
}

TEST_P(Drive, TakesItsSizesFromTheScans) {
  Tracker tracker({}, {GetParam()});
  Result result;
  for (std::size_t at = 0; at < 4; ++at) {
    Points millimetres = drive().scans[at];
    for (auto& point : millimetres) Eigen::Vector3f::Map(point.data()) *= 1000;
    result = tracker.track(view_points(millimetres));
  }
  result.pose.translation() /= 1000;
  EXPECT_TRUE(is_near(result.pose, drive().truths[0].inverse() * drive().truths[3], {0.1, 0.5}));
}

TEST_P(Drive, FollowsAnOutsideGuessAlongABareCorridor) {
  const datasets::Street corridor = datasets::Street::corridor(1, false);
  datasets::Random random(1);
  Tracker tracker({}, {GetParam()});
  for (int step = 0; step < 4; ++step) {
    const Pose truth = datasets::make_pose({0.7 * step, 0, 0}, 0, 0, 0);
    const Points scan = corridor.scan(truth, 8000, random);
    const Result result =
        tracker.track(view_points(scan), truth * datasets::make_pose({0, 0.05 * step, 0}, 0, 0, 0));
    EXPECT_EQ(result.status, step == 0 ? Status::converged : Status::degenerate);
    EXPECT_TRUE(is_near(result.pose, truth, {0.07, 1})) << step;
  }
}

TEST_P(Drive, SharesOneMapBetweenThreadsAndStreams) {
  const auto map = std::make_shared<Map>(Parameters(), Execution{GetParam()});
  map->insert(view_points(drive().map));
  const auto localise = [&] {
    device::OwnedStream stream{GetParam() == Backend::cuda ? device::create_stream() : nullptr,
                               device::destroy_stream};
    Tracker tracker(map, {}, Execution{GetParam(), 1, 0, stream.get()});
    const Pose roughly = drive().truths[0] * datasets::make_pose({1, -1, 0}, 0, 0, 140);
    Result result = tracker.track(view_points(drive().scans[0]), roughly, 1);
    for (std::size_t at = 1; at < 8; ++at) result = tracker.track(view_points(drive().scans[at]));
    return result.pose;
  };
  auto first = std::async(std::launch::async, localise),
       second = std::async(std::launch::async, localise);
  const Pose pose = first.get();
  EXPECT_TRUE(is_near(pose, drive().truths[7], {0.05, 0.3}));
  EXPECT_EQ(second.get().matrix(), pose.matrix());
}

TEST_P(Drive, KeepsAMapOfOneSizeOnALongRoad) {
  Map map({}, {GetParam()});
  const Points few = datasets::take_evenly(view_points(drive().scans[0]), 3000);
  std::vector<std::pair<std::size_t, std::size_t>> sizes;
  for (int step = 1; step <= 600; ++step) {
    map.insert(view_points(few), Pose(Eigen::Translation3d(6.0 * step, 0, 0)));
    if (step % 5 == 0) map.forget_beyond({6.0 * step, 0, 0}, 100);
    if (step % 200 == 0) sizes.emplace_back(map.means().size(), device::bytes_in_use());
  }
  EXPECT_NEAR(sizes[2].first, sizes[0].first, 0.01 * sizes[0].first);
  EXPECT_EQ(sizes[2].second, sizes[0].second);
}

}  // namespace
}  // namespace voxpix::ndt
