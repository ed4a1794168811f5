#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include <gmock/gmock.h>

#include <voxpix/ndt_tracker.hpp>
#include <voxpix/voxel_filter.hpp>

#include "library/inputs.hpp"

// The voxel filter, the map and the tracker, on inputs that are small enough for the emulator.
namespace voxpix::test {
namespace {

using Triples = std::vector<std::array<float, 3>>;

constexpr Execution kReferenceRun{Backend::reference};
constexpr Execution kCpu{Backend::cpu, 1};

Pose along_x(double x) { return Pose(Eigen::Translation3d(x, 0, 0)); }

Triples thinned(const Points& points, double leaf, const Execution& execution, Memory memory) {
  Placed<Points::value_type> placed(points, memory);
  ndt::VoxelFilter filter(leaf, execution);
  const PointView result = filter.apply({placed.data()->data(), points.size(), 16, memory});
  EXPECT_EQ(result.memory, memory);
  Triples copy(result.size);
  filter.copy_result(view_points(copy));
  return copy;
}

ON_CPU_AND_CUDA(Thinning);

TEST_P(Thinning, GivesTheReferencesCentroidsInItsOrder) {
  for (const std::size_t count : {1, 31, 257, 1300}) {
    Points points = yard(count, 1);
    points.insert(
        points.begin() + count / 2,
        {{0, 0, 0, 1}, {NAN, 1, 1, 1}, {-0.1F, -0.1F, -0.1F, 1}, {3e7F, 0, 0, 1}, {3e7F, 0, 0, 1}});
    const Triples expected = thinned(points, 0.7, kReferenceRun, Memory::host);
    ASSERT_EQ(std::count(expected.begin(), expected.end(), Triples::value_type{3e7F, 0, 0}), 2);
    for (const Memory memory : memories()) {
      const Triples found = thinned(points, 0.7, execution(), memory);
      ASSERT_EQ(found.size(), expected.size());
      for (std::size_t at = 0; at < found.size(); ++at) {
        ASSERT_THAT(found[at], testing::Pointwise(testing::FloatNear(1e-5F), expected[at]));
      }
      EXPECT_EQ(found, thinned(points, 0.7, kCpu, Memory::host));
    }
  }
  EXPECT_THAT(thinned({{0, 0, 0, 1}}, 1, execution(), Memory::host), testing::IsEmpty());
}

class Mapping : public OnEachBackend {
 protected:
  void TearDown() override { std::filesystem::remove(file); }

  /// Small scans first, so that a map on the GPU grows, and then forgets.
  static ndt::Map grown(const Execution& execution, bool backwards = false) {
    ndt::Map map(yard_parameters(), execution);
    std::vector<std::size_t> sizes{5, 40, 300, 700, 900};
    if (backwards) std::reverse(sizes.begin(), sizes.end());
    for (const std::size_t size : sizes) {
      const Pose pose = along_x(1e-3 * size) * small_motion();
      const Points scan = yard(size, size, pose);
      map.insert(view_points(scan), pose);
    }
    map.forget_beyond({2, 2, 0}, 5.3);
    const Points last = yard(200, 9);
    map.insert(view_points(last));
    return map;
  }

  std::string bytes_of(const ndt::Map& map) const {
    map.save(file);
    std::ifstream in(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }

  static ndt::Result align_to(ndt::Map map, const Pose& guess = Pose::Identity()) {
    ndt::Registration registration(map.parameters(), map.execution());
    registration.set_map(std::make_shared<ndt::Map>(std::move(map)));
    const Points source = yard(500, 2, small_motion());
    return registration.align(view_points(source), guess);
  }

  const std::filesystem::path file =
      testing::TempDir() + "map-" + std::to_string(getpid()) + ".ndt";
};
INSTANTIATE_TEST_SUITE_P(Library, Mapping, testing::Values(Backend::cpu, Backend::cuda), name_of);

TEST_P(Mapping, GrowsAndForgetsAsTheReferenceDoes) {
  const auto expected = grown(kReferenceRun).means(), found = grown(execution()).means();
  ASSERT_GT(expected.size(), 40U);
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t at = 0; at < found.size(); ++at) {
    ASSERT_THAT(found[at], testing::Pointwise(testing::DoubleNear(1e-4), expected[at]));
  }
  const ndt::Result judge = align_to(grown(kReferenceRun)), result = align_to(grown(execution()));
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(result.pose.isApprox(judge.pose, 1e-3));
  EXPECT_NEAR(result.score, judge.score, 2e-3 * judge.score);
  EXPECT_NEAR(result.agreement, judge.agreement, 0.01);
  EXPECT_TRUE(result.covariance.isApprox(judge.covariance, 0.2));
}

TEST_P(Mapping, SavesTheSameBytesInAnyOrderAndOpensOnEveryBackend) {
  const std::string bytes = bytes_of(grown(kCpu));
  EXPECT_TRUE(bytes_of(grown(execution(), true)) == bytes);
  EXPECT_TRUE(bytes_of(ndt::Map::load(file, execution())) == bytes);
  const ndt::Result expected = align_to(grown(execution()));
  EXPECT_EQ(align_to(ndt::Map::load(file, execution())).pose.matrix(), expected.pose.matrix());
  EXPECT_TRUE(align_to(ndt::Map::load(file, kReferenceRun)).pose.isApprox(expected.pose, 1e-3));

  ndt::Map loaded = ndt::Map::load(file, execution()), kept = grown(kCpu);
  const Points more = yard(400, 11);
  for (ndt::Map* map : {&loaded, &kept}) map->insert(view_points(more), along_x(9));
  EXPECT_TRUE(bytes_of(loaded) == bytes_of(kept));
}

TEST_P(Mapping, KeepsItsOriginInDoubles) {
  const Pose utm(Eigen::Translation3d(600000.25, 5400000.75, 312));
  ndt::Map map(yard_parameters(), execution());
  const Points target = yard(2000, 1);
  map.insert(view_points(target), utm);
  map.save(file);
  const ndt::Result result = align_to(ndt::Map::load(file, execution()), utm);
  EXPECT_TRUE(result.converged());
  EXPECT_LT((result.pose.translation() - (utm * small_motion()).translation()).norm(), 0.05);
}

TEST_P(Mapping, RefusesADamagedFileByName) {
  const std::string bytes = bytes_of(grown(kCpu));
  std::vector<std::string> damaged{"", bytes.substr(0, 20), bytes.substr(0, bytes.size() - 88),
                                   bytes + "x"};
  for (const std::size_t at : {0UL, 8UL, 12UL, 30UL, 90UL, 127UL, 130UL, 200UL, bytes.size() - 1}) {
    damaged.emplace_back(bytes)[at] ^= 0x40;
  }
  for (const std::string& each : damaged) {
    std::ofstream(file, std::ios::binary) << each;
    EXPECT_THAT([&] { ndt::Map::load(file, execution()); },
                testing::ThrowsMessage<InvalidArgument>(testing::StartsWith(file.string())));
  }
}

TEST_P(Mapping, IsRefusedByARegistrationWithOtherVoxelsOrOnAnotherBackend) {
  const auto map = std::make_shared<ndt::Map>(yard_parameters(), execution());
  EXPECT_THROW(ndt::Registration({}, execution()).set_map(map), InvalidArgument);
  EXPECT_THROW(ndt::Registration(yard_parameters(), kReferenceRun).set_map(map), InvalidArgument);
  EXPECT_EQ(align_to(ndt::Map(yard_parameters(), execution())).status, ndt::Status::empty_target);
}

ON_CPU_AND_CUDA(Tracking);

TEST_P(Tracking, FollowsAMotionAndGetsOverScansWithoutPoints) {
  ndt::Tracker tracker({yard_parameters(), 0.2}, execution());
  const Points nothing{{NAN, 0, 0, 1}};
  EXPECT_EQ(tracker.track({}).status, ndt::Status::empty_source);
  EXPECT_FALSE(tracker.track(view_points(nothing)).converged());
  EXPECT_EQ(tracker.map(), nullptr);
  for (int step = 0; step < 5; ++step) {
    const Points scan =
        step == 3 ? nothing : yard(step == 0 ? 2500 : 600, step, along_x(0.25 * step));
    const ndt::Result result = tracker.track(view_points(scan));
    EXPECT_EQ(result.status, step == 3 ? ndt::Status::empty_source : ndt::Status::converged);
    EXPECT_LT((result.pose.translation() - along_x(0.25 * step).translation()).norm(), 0.1) << step;
  }
}

TEST_P(Tracking, UndoesTheMotionWithinASweep) {
  const auto map = std::make_shared<ndt::Map>(yard_parameters(), execution());
  const Points target = yard(2500, 1);
  map->insert(view_points(target));
  const auto pose_at = [](double time) {
    return Pose(Eigen::Translation3d(0.5 * time, 0, 0) *
                Eigen::AngleAxisd(0.2 * time, Eigen::Vector3d::UnitZ()));
  };
  for (const Memory memory : memories()) {
    ndt::Tracker tracker(map);
    ndt::Result result;
    for (int step = 0; step < 2; ++step) {
      Points scan = yard(600, 2);
      for (auto& point : scan) {
        point[3] = point[1] / 8;
        auto position = Eigen::Vector3f::Map(point.data());
        position =
            (pose_at(step * (point[3] + 0.5)).inverse() * position.cast<double>()).cast<float>();
      }
      Placed<Points::value_type> placed(scan, memory);
      const float* first = placed.data()->data();
      result = tracker.track({{first, scan.size(), 16, memory}, first + 3, 16}, pose_at(step));
    }
    EXPECT_TRUE(result.converged());
    EXPECT_LT((result.pose.matrix() - pose_at(1).matrix()).norm(), 0.06);
  }
}

}  // namespace
}  // namespace voxpix::test
