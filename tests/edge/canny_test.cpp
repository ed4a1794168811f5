#include <cmath>

#include <opencv2/imgproc.hpp>

#include "edge/support.hpp"
#include "files/image.hpp"
#include "generators/edge_images.hpp"
#include "support/skips.hpp"

namespace voxpix::edge {
namespace {

using datasets::leaves_image;
using datasets::noise_image;
using datasets::serpentine_image;

TEST_P(EveryVariant, MatchesCannyOnPhotographs) {
  SKIP_WITHOUT_DATA("photos");
  for (const auto& file : std::filesystem::directory_iterator(datasets::real_data("photos"))) {
    EXPECT_TRUE(matches_canny(datasets::read_image(file), 50, 150)) << file;
  }
}

TEST_P(EveryVariant, MatchesCannyOnNoiseAndOnTheSteepestGradients) {
  EXPECT_TRUE(matches_canny(noise_image({515, 130}, 255, 1), 100, 700));
  EXPECT_TRUE(matches_canny(noise_image({515, 130}, 1, 2) * 255, 500, 1100));
}

TEST_P(EveryVariant, BreaksTiesAsCannyDoes) {
  EXPECT_TRUE(matches_canny(noise_image({300, 70}, 1, 3), 0, 3));
  cv::Mat1b ramps(70, 300);
  for (const cv::Point slope : {cv::Point{3, 0}, {0, 3}, {2, 2}, {2, -2}, {5, 2}}) {
    for (auto pixel = ramps.begin(); pixel != ramps.end(); ++pixel) *pixel = slope.dot(pixel.pos());
    EXPECT_TRUE(matches_canny(ramps, 4, 300)) << slope;
  }
}

TEST_P(EveryVariant, TakesSingleRowsAndColumns) {
  for (const cv::Size size : {cv::Size{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 700}, {700, 1}}) {
    EXPECT_TRUE(matches_canny(noise_image(size, 255, 4), 50, 600));
  }
}

TEST_P(EveryVariant, TakesEveryWidthAroundAWordACellAndAStrip) {
  for (const int seam : {8, 64, 240}) {
    for (int width = seam - 3; width <= seam + 9; ++width) {
      const cv::Mat image = noise_image({width, 7}, 255, width);
      EXPECT_TRUE(matches_canny(image, 50, 600));
      EXPECT_TRUE(matches_canny(image, 50, 600, {1, 1, width % 3}));
    }
  }
}

TEST_P(EveryVariant, FollowsWeakLinesAcrossSeamsAndIntoTheBorder) {
  // At a slope of 1 one of these passes through each corner of a tile, whatever its size.
  cv::Mat1b image(130, 520, std::uint8_t{100});
  for (int shift = 0; shift < 9; ++shift) {
    for (const int slope : {1, -1}) {
      image = 100;
      for (int x = shift - 130; x < image.cols + 130; x += 9) {
        cv::line(image, {x, 0}, {x + slope * 129, 129}, 125, 3);
      }
      image.row(shift % 2 == 0 ? 0 : 129) *= 2;
      EXPECT_TRUE(matches_canny(image, 50, 200));
    }
  }
}

TEST_P(EveryVariant, ReadsThresholdsAsCannyDoes) {
  const cv::Mat image = leaves_image({130, 50}, 0.2, 5);
  const double thresholds[][2] = {{49.5, 150.25}, {std::sqrt(2600.0), 99.999},
                                  {150, 50},      {0, 0},
                                  {-7, 30},       {-9, -2},
                                  {0.5, 1e6},     {4e4, 1e9}};
  for (const auto& [low, high] : thresholds) EXPECT_TRUE(matches_canny(image, low, high));
  EXPECT_TRUE(same(run(image, {-HUGE_VAL}), canny(image, {0})));
  EXPECT_EQ(cv::countNonZero(run(image, {1, HUGE_VAL}).edges), 0);
}

TEST_P(EveryVariant, FollowsASerpentineToItsEnd) {
  const cv::Mat serpentine = serpentine_image({650, 203});
  cv::Mat turned;
  cv::flip(serpentine, turned, -1);
  for (const cv::Mat& image : {serpentine, turned, cv::Mat(serpentine.t())}) {
    EXPECT_TRUE(matches_canny(image, 50, 150));
  }
}

TEST_P(EveryVariant, SortsAMazeOfWeakEdgesWithFewStrongOnes) {
  const cv::Mat image = noise_image({700, 300}, 255, 6);
  for (const double high : {850, 950, 1250}) EXPECT_TRUE(matches_canny(image, 20, high));
}

TEST_P(EveryVariant, KeepsTheFramesOfABatchApart) {
  cv::Mat frames = serpentine_image({250, 61});
  frames.push_back(cv::Mat(cv::min(serpentine_image({250, 61}), 120)));  // no strong end
  frames.push_back(noise_image({250, 61}, 255, 7));
  EXPECT_TRUE(matches_canny(frames, 50, 150, {3, 16}));
  EXPECT_TRUE(matches_canny(noise_image({9, 200}, 255, 8), 50, 600, {100}));
}

TEST_P(EveryVariant, RemembersNothingOfEarlierFrames) {
  const Parameters parameters{50, 150};
  const auto engine = make(parameters);
  const cv::Mat weak_only = cv::min(serpentine_image({300, 90}), 120);
  for (const cv::Mat& image :
       {noise_image({300, 90}, 255, 9), cv::Mat(cv::Mat::zeros(90, 300, CV_8U)),
        serpentine_image({300, 90}), weak_only, noise_image({70, 400}, 60, 10), weak_only}) {
    EXPECT_TRUE(same(run_resident(*engine, variant_->processor, image, kPitched),
                     canny(image, parameters)));
  }
}

}  // namespace
}  // namespace voxpix::edge
