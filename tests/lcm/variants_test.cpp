#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "lcm/support.hpp"
#include "support/skips.hpp"

namespace voxpix::lcm {
namespace {

constexpr Method kMethods[] = {Method::lcm, Method::mpcm};

class EachVariant : public testing::TestWithParam<harness::Variant> {
 protected:
  void SetUp() override { SKIP_IF_UNAVAILABLE(GetParam()); }

  static Outcome run(const cv::Mat& frame, const Parameters& parameters, int threads = 2) {
    return run_variant(GetParam().name, frame, parameters, {Backend::automatic, threads});
  }

  static bool agrees(const cv::Mat& frame, const Parameters& parameters, int threads = 2) {
    const Outcome expected = run_variant("reference", frame, parameters);
    const Outcome outcome = run(frame, parameters, threads);
    return same_pixels(outcome.map, expected.map) && same_pixels(outcome.mask, expected.mask) &&
           outcome.detection.targets == expected.detection.targets &&
           std::abs(outcome.detection.threshold - expected.detection.threshold) <=
               1e-5 * std::abs(expected.detection.threshold);
  }
};

TEST_P(EachVariant, ABrightCellHasTheContrastWorkedByHand) {
  cv::Mat1b frame(21, 21, 10);
  frame({9, 9, 3, 3}) = 40;
  frame(10, 10) = 49;  // the cell's mean is 41
  frame({12, 9, 3, 3}) = 20;
  EXPECT_EQ(run(frame, {Method::lcm, {3}}).map(10, 10), 49.0F * 49 / 20);
  EXPECT_FLOAT_EQ(run(frame, {Method::mpcm, {3}}).map(10, 10), (41 - 10) * (41 - 20));
}

TEST_P(EachVariant, FlatFramesHaveAFlatMapAndNoTargets) {
  for (const auto& [depth, level] :
       {std::pair(CV_8U, 0), {CV_8U, 77}, {CV_8U, 255}, {CV_16U, 65535}}) {
    for (const Method method : kMethods) {
      const Outcome outcome = run(cv::Mat(70, 45, depth, cv::Scalar(level)), {method, {3, 15}, 0});
      EXPECT_FLOAT_EQ(outcome.detection.threshold, method == Method::lcm ? level : 0);
      EXPECT_TRUE(same_pixels(outcome.map, cv::Mat1f(70, 45, outcome.detection.threshold)));
      EXPECT_TRUE(outcome.detection.targets.empty());
    }
  }
}

TEST_P(EachVariant, OneBrightPixelOnBlackIsOneTarget) {
  cv::Mat1b frame(64, 80, uchar{0});
  frame(30, 41) = 255;
  const Outcome outcome = run(frame, {Method::lcm, {3, 5, 7, 9}, 5});
  ASSERT_EQ(outcome.detection.targets.size(), 1U);
  EXPECT_EQ(fields_of(outcome.detection.targets[0]),
            fields_of({41, 30, 37, 26, 9, 9, 81, 255 * 255 * 81}));
  for (const Method method : kMethods) EXPECT_TRUE(cv::checkRange(run(frame, {method}).map));
}

TEST_P(EachVariant, TargetsAcrossSeamsAndAtBordersAreFoundWhole) {
  // Tiles, runs and words of all the variants end at multiples of 32 or 64.
  const std::vector<cv::Point> centres{{64, 3},   {3, 32},    {128, 64},
                                       {256, 96}, {446, 100}, {320, 126}};
  cv::Mat1b frame(130, 450, 50);
  for (const cv::Point centre : centres) frame({centre.x - 1, centre.y - 1, 3, 3}) = 200;
  for (const Method method : kMethods) {
    const std::vector<Target> targets = run(frame, {method, {3}, 5}, 4).detection.targets;
    ASSERT_EQ(targets.size(), centres.size());
    for (std::size_t index = 0; index < centres.size(); ++index) {
      EXPECT_EQ(cv::Point2d(targets[index].x, targets[index].y), cv::Point2d(centres[index]));
    }
  }
  for (const cv::Point corner : {cv::Point(0, 0), {449, 0}, {0, 129}, {449, 129}})
    frame(corner) = 255;
  for (const Method method : kMethods) EXPECT_TRUE(agrees(frame, {method}));
}

TEST_P(EachVariant, FramesSmallerThanTheWindowAgreeWithTheReference) {
  for (const cv::Size size : {cv::Size(1, 1), {1, 40}, {40, 1}, {2, 3}, {16, 8}, {26, 26}}) {
    for (const Method method : kMethods) {
      EXPECT_TRUE(agrees(random_frame(size.width, size.height, CV_8U, 256, 1), {method, {3, 9}, 1}))
          << size;
    }
  }
}

TEST_P(EachVariant, AnyRegionSizesAndDepthAgreeWithTheReference) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high));
    };
    const int levels = *rc::gen::element(2, 256, 1 << 14, 1 << 16);
    const cv::Mat image =
        random_frame(176, 80, levels > 256 ? CV_16U : CV_8U, levels, pick(1, 999));
    const cv::Rect region{*rc::gen::element(0, 1, 16), pick(0, 5), pick(1, 160), pick(1, 75)};
    Parameters parameters{kMethods[pick(0, 2)], {}, pick(1, 8) / 2.0};
    const int choices = *rc::gen::element(5, 8);
    for (int count = pick(1, 4); count > 0; --count) {
      parameters.cell_sizes.push_back(2 * pick(0, choices) + 1);
    }
    RC_ASSERT(agrees(image(region), parameters, pick(1, 4)));
  }));
}

INSTANTIATE_TEST_SUITE_P(Lcm, EachVariant, testing::ValuesIn(variants()),
                         [](const auto& row) { return row.param.name; });

}  // namespace
}  // namespace voxpix::lcm
