#include <gtest/gtest.h>

#include "generators/infrared.hpp"
#include "lcm/support.hpp"
#include "problems/lcm/input.hpp"
#include "support/runs.hpp"
#include "support/skips.hpp"

namespace voxpix::lcm {
namespace {

Findings find(const cv::Mat& frame) {
  Detector detector;
  Findings findings;
  findings.targets =
      Batch{frame}.visit([&](auto view) { return detector.detect(view).front().targets; });
  return findings;
}

cv::Mat as(const cv::Mat& frame, int depth, double gain, double offset) {
  cv::Mat converted;
  frame.convertTo(converted, depth, gain, offset);
  return converted;
}

/// How the same scene arrives from one camera or another. None moves a target.
std::map<std::string, cv::Mat> forms_of(const cv::Mat& frame) {
  const cv::Mat1w counts = as(frame, CV_16U, 8, 7000);
  cv::Mat1w stuck = counts.clone(), telemetry = counts.clone();
  for (int index = 0; index < 8; ++index) {
    stuck((11 + 23 * index) % frame.rows, (5 + 37 * index) % frame.cols) = index % 2 * 16383;
  }
  cv::RNG(1).fill(telemetry.row(0), cv::RNG::UNIFORM, 0, 65536);
  cv::Mat1f degrees = as(frame, CV_32F, 0.04, -5);
  degrees(3, 3) = NAN;
  cv::Mat bordered;
  cv::copyMakeBorder(counts, bordered, 0, 21, 0, 13, cv::BORDER_CONSTANT);
  return {{"counts", counts},
          {"stuck", stuck},
          {"telemetry", telemetry},
          {"degrees", degrees},
          {"bordered", bordered}};
}

TEST(Cfar, FindsTheTargetsInEveryFormAndNoneInAnEmptySky) {
  for (const double targets : {0, 60}) {
    datasets::InfraredScene scene{320, 256};
    scene.targets = targets;
    scene.dead_pixels = 0;
    const auto [frame, mask] = datasets::generate_infrared(scene, 3);
    const Findings truth = truth_of(mask);
    auto forms = forms_of(frame);
    forms["own"] = frame;
    for (const auto& [name, form] : forms) {
      const Score score = score_frame(find(form), truth, 1);
      EXPECT_EQ(score.found, truth.targets.size()) << name;
      EXPECT_EQ(score.false_targets, 0) << name;
    }
  }
}

TEST(Cfar, FindsSeveralTargetsInAFrameWithoutNoise) {
  cv::Mat1b frame(96, 128, 40);
  EXPECT_TRUE(find(frame).targets.empty());
  for (int index = 0; index < 5; ++index)
    frame(cv::Rect(10 + 22 * index, 9 + 17 * index, 3, 3)) = 200;
  EXPECT_EQ(find(frame).targets.size(), 5U);
  EXPECT_EQ(find(as(frame, CV_32F, 0.1, 0)).targets.size(), 5U);
}

TEST(Cfar, RefusesCellSizesAndAloneTakesFloats) {
  EXPECT_THROW(Detector({Method::cfar, {3}}), InvalidArgument);
  const cv::Mat1f frame(9, 9, 1.0F);
  EXPECT_THROW(Detector({Method::lcm}).detect(view_image<const float>(frame)), InvalidArgument);
}

TEST(Sirst, CfarFindsNineTenthsOfTheTestTargetsAndLittleInEmptyFrames) {
  SKIP_WITHOUT_DATA("sirst");
  SKIP_WITHOUT_DATA("sirst_empty");
  const auto verdict =
      harness::run_once("lcm", "", {{{"input", "sirst_test_and_empty"}, {"method", "cfar"}}});
  ASSERT_EQ(verdict["status"], "verified") << verdict["reason"];
  EXPECT_GE(verdict["accuracy"].at("pd"), 0.9);
  EXPECT_LE(verdict["accuracy"].at("false_targets_an_empty_frame"), 1.5);
}

TEST(Sirst, NoFormOfTheTestFramesCostsCfarATarget) {
  SKIP_WITHOUT_DATA("sirst");
  const Input input = load_input(harness::lcm_problem().with_defaults({{{"input", "sirst_test"}}}));
  std::map<std::string, Score> scores;
  Score own;
  for (std::size_t index = 0; index < input.batches.size(); ++index) {
    const cv::Mat& frame = input.batches[index].pixels;
    own += score_frame(find(frame), input.truth[index], 1);
    for (const auto& [name, form] : forms_of(frame))
      scores[name] += score_frame(find(form), input.truth[index], 1);
  }
  for (const auto& [name, score] : scores) EXPECT_GE(score.found, own.found) << name;
}

}  // namespace
}  // namespace voxpix::lcm
