#include <cmath>
#include <vector>

#include <gmock/gmock.h>

#include <voxpix/error.hpp>

#include "problems/split.hpp"
#include "studies/partition.hpp"
#include "support/runs.hpp"
#include "support/skips.hpp"

namespace voxpix::detail {
namespace {

using testing::ElementsAre;
using Points = std::vector<std::array<float, 4>>;

/// Each point's x is its index.
Points at_heights(const std::vector<float>& heights) {
  Points points;
  points.reserve(heights.size());
  for (const float z : heights) points.push_back({static_cast<float>(points.size()), 0, z, 7});
  return points;
}

std::vector<std::vector<int>> shares_of(const Points& points, SplitRule rule, std::size_t count) {
  Partition partition;
  partition.divide(view_points(points), rule, count);
  std::vector<std::vector<int>> shares(count);
  for (std::size_t share = 0; share < count; ++share) {
    Points gathered(partition.loads()[share]);
    partition.gather(view_points(points), share, view_points(gathered));
    for (const auto& point : gathered) shares[share].push_back(static_cast<int>(point[0]));
  }
  return shares;
}

TEST(Partition, ByCountGivesRunsThatDifferByOnePointAtMost) {
  EXPECT_THAT(shares_of(at_heights({5, 4, 3, 2, 1}), SplitRule::count, 3),
              ElementsAre(ElementsAre(0), ElementsAre(1, 2), ElementsAre(3, 4)));
}

TEST(Partition, ByHeightGivesSlabsOfEqualThickness) {
  EXPECT_THAT(shares_of(at_heights({8, -1, 0, NAN, 1.9F, HUGE_VALF, 5.5F}), SplitRule::height, 3),
              ElementsAre(ElementsAre(1, 2, 3, 4, 5), ElementsAre(), ElementsAre(0, 6)));
}

TEST(Partition, TakesFlatAndEmptyClouds) {
  EXPECT_THAT(shares_of(at_heights({2, 2}), SplitRule::height, 2),
              ElementsAre(ElementsAre(0, 1), ElementsAre()));
  EXPECT_THAT(shares_of({}, SplitRule::height, 2), ElementsAre(ElementsAre(), ElementsAre()));
}

TEST(Partition, ScattersCoordinatesBackToTheirPlaces) {
  Points points = at_heights({9, 0, 8});
  Partition partition;
  partition.divide(view_points(points), SplitRule::height, 2);
  const Points upper = {{1, 2, 3, 0}, {4, 5, 6, 0}};
  partition.scatter(view_points(upper), 1, view_points(points));
  EXPECT_EQ(points, (Points{{1, 2, 3, 7}, {1, 0, 0, 7}, {4, 5, 6, 7}}));
}

TEST(Split, ReportsEachShareAndTheImbalance) {
  EXPECT_EQ(harness::figures_of_loads({30, 10}),
            (std::map<std::string, double>{
                {"share_0_points", 30}, {"share_1_points", 10}, {"imbalance", 1.5}}));
}

harness::Settings with_devices(const std::vector<double>& devices) {
  return {{{"points", 1000.0}, {"devices", devices}, {"split", "count"}}};
}

TEST(Split, RefusesAFractionalDevice) {
  EXPECT_THROW(harness::split_of(with_devices({0, 0.5})), InvalidArgument);
}

TEST(Split, RunsOnOneCardNamedTwiceAndDeclinesACardThatIsNotThere) {
  SKIP_WITHOUT_GPU();
  harness::Json reply = harness::run_once("add", "cuda_split", with_devices({0, 0}));
  EXPECT_EQ(reply["status"], "verified") << reply;
  EXPECT_EQ(reply["accuracy"]["share_1_points"], 500);
  EXPECT_EQ(harness::run_once("add", "cuda_split", with_devices({0, 63}))["status"], "skipped");
}

}  // namespace
}  // namespace voxpix::detail
