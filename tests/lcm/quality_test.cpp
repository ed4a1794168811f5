#include <algorithm>

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "generators/infrared.hpp"
#include "lcm/support.hpp"
#include "problems/hash.hpp"
#include "problems/lcm/judge.hpp"
#include "support/runs.hpp"
#include "support/skips.hpp"

namespace voxpix::lcm {
namespace {

Findings blobs(const std::vector<cv::Rect>& boxes) {
  cv::Mat1b mask(100, 100, uchar{0});
  for (const cv::Rect& box : boxes) mask(box) = 255;
  return truth_of(mask);
}

harness::Json verdict_on(const harness::Settings& settings) {
  return harness::run_once("lcm", "", settings);
}

TEST(LcmGrouping, TargetsAreOpenCvsConnectedComponents) {
  for (const int density : {5, 30, 45, 70}) {
    const cv::Mat1b mask = random_frame(97, 60, CV_8U, 100, density) < density;
    cv::Mat1i labels;
    cv::Mat1i boxes;
    cv::Mat1d centres;
    const int count = cv::connectedComponentsWithStats(mask, labels, boxes, centres, 8);
    std::vector<Target> expected;
    for (int i = 1; i < count; ++i) {
      expected.push_back({centres(i, 0), centres(i, 1), boxes(i, 0), boxes(i, 1), boxes(i, 2),
                          boxes(i, 3), boxes(i, 4), 255});
    }
    const std::vector<Target> targets = truth_of(mask).targets;
    EXPECT_TRUE(
        std::is_permutation(targets.begin(), targets.end(), expected.begin(), expected.end()));
  }
}

TEST(LcmScore, AFalseBlobWithATrueOnesAreaIsCounted) {
  const Score score =
      score_frame(blobs({{10, 10, 3, 3}, {50, 50, 3, 3}}), blobs({{11, 10, 3, 3}}), 1e4);
  EXPECT_EQ(score.pd(), 1);
  EXPECT_EQ(score.false_targets, 1);
  EXPECT_EQ(score.fa_per_million(), 900);
  EXPECT_EQ(score.iou(), 6.0 / 21);
}

TEST(LcmScore, ADetectionFindsOneTargetAndOnlyFromUnderThreePixels) {
  EXPECT_EQ(score_frame(blobs({{12, 10, 1, 1}}), blobs({{10, 10, 1, 1}, {14, 10, 1, 1}}), 1).found,
            1);
  EXPECT_EQ(score_frame(blobs({{12, 8, 1, 1}}), blobs({{10, 10, 1, 1}}), 1).found, 1);
  EXPECT_EQ(score_frame(blobs({{13, 10, 1, 1}}), blobs({{10, 10, 1, 1}}), 1).found, 0);
}

TEST(LcmJudge, EachKindOfFaultFails) {
  using testing::HasSubstr;
  const harness::Settings small{
      {{"width", 64.0}, {"height", 40.0}, {"k", 1.0}, {"outputs", "map"}}};
  harness::Spoiling targets("lcm", "cpu", small);
  EXPECT_EQ(targets.fault(), "");
  float& last = targets.output<float>(2)[64 * 40 - 1];
  last = std::nextafter(last, 0.0F);
  EXPECT_THAT(targets.fault(), HasSubstr("the map"));
  targets.output<TargetSummary>(1)->hash += 1;
  EXPECT_THAT(targets.fault(), HasSubstr("targets are not"));
  targets.output<TargetSummary>(1)->threshold *= 1.00002;
  EXPECT_THAT(targets.fault(), HasSubstr("the threshold is not"));

  harness::Spoiling bits("lcm", "cpu", small, harness::Placement::resident);
  EXPECT_EQ(bits.fault(), "");
  bits.evidence.digest ^= 1;
  EXPECT_THAT(bits.fault(), HasSubstr("the bits"));
}

TEST(LcmJudge, ASummaryTellsTargetsApartByEveryField) {
  const Detection one{1, {Target{1, 2, 3, 4, 5, 6, 7, 8}}};
  Detection other = one;
  other.targets[0].peak = 9;
  EXPECT_NE(TargetSummary(one).hash, TargetSummary(other).hash);
}

TEST(InfraredScenes, HaveTheAskedTargetsAndTheSameBytesEverywhere) {
  datasets::InfraredScene scene;
  scene.targets = 1000;
  scene.bits = 14;
  const auto [image, truth] = datasets::generate_infrared(scene, 1);
  EXPECT_EQ(truth_of(truth).targets.size(), 328U);
  EXPECT_TRUE(cv::checkRange(image, true, nullptr, 0, 1 << 14));
  EXPECT_EQ(harness::hash_bytes(image.data, 2 * image.total()), 9446180430603919354U);
  EXPECT_FALSE(same_pixels(datasets::generate_infrared(scene, 2).image, image));
}

TEST(InfraredScenes, BothMethodsFindEveryTargetInAClearSky) {
  for (const char* method : {"lcm", "mpcm"}) {
    const auto verdict = verdict_on({{{"method", method}, {"clutter", 0.0}, {"dead_pixels", 0.0}}});
    EXPECT_EQ(verdict["accuracy"].at("found"), 9);
    EXPECT_EQ(verdict["accuracy"].at("false_targets"), 0);
  }
}

TEST(Sirst, TheTestSplitGivesTheKnownAnswers) {
  SKIP_WITHOUT_DATA("sirst");
  struct Known {
    double k, found, fa_per_million;
  };
  const std::map<std::string, std::vector<Known>> known{
      {"lcm", {{3, 91, 3024}, {4, 82, 925}, {5, 77, 461}, {8, 69, 89}}},
      {"mpcm", {{3, 104, 296}, {4, 103, 164}, {5, 102, 109}, {8, 100, 31}}}};
  for (const auto& [method, rows] : known) {
    const auto verdict =
        verdict_on({{{"input", "sirst_test"}, {"method", method}, {"curves", "roc"}}});
    ASSERT_EQ(verdict["status"], "verified") << verdict["reason"];
    EXPECT_EQ(verdict["accuracy"].at("true_targets"), 109);
    const std::vector<double> steps = verdict["curves"].at("k");
    for (const Known& row : rows) {
      const auto step = std::find(steps.begin(), steps.end(), row.k) - steps.begin();
      EXPECT_NEAR(verdict["curves"].at("found").at(step).get<double>(), row.found, 1)
          << method << " " << row.k;
      EXPECT_NEAR(verdict["curves"].at("fa_per_million").at(step).get<double>(), row.fa_per_million,
                  1);
    }
  }
}

TEST(Sirst, TheDefaultKHasTheBestF1OnTrainAndVal) {
  SKIP_WITHOUT_DATA("sirst");
  for (const auto& [name, method] : {std::pair("lcm", Method::lcm), {"mpcm", Method::mpcm}}) {
    const auto verdict =
        verdict_on({{{"input", "sirst_train_val"}, {"method", name}, {"curves", "roc"}}});
    const std::vector<double> f1 = verdict["curves"].at("f1");
    EXPECT_EQ(verdict["curves"].at("k")[std::max_element(f1.begin(), f1.end()) - f1.begin()],
              default_k(method))
        << verdict["curves"];
  }
}

}  // namespace
}  // namespace voxpix::lcm
