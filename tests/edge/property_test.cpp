#include <rapidcheck.h>

#include "edge/support.hpp"
#include "engines.hpp"
#include "generators/edge_images.hpp"

namespace voxpix::edge {
namespace {

int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

ImageArrangement any_arrangement() {
  return {between(1, 3), *rc::gen::element(1, 8, 16, 256), *rc::gen::element(0, 0, 1, 5, 8)};
}

Parameters any_parameters(int brightest) {
  const double low = between(0, 8 * brightest) / 4.0;
  const double high = between(0, 1) == 0 ? low : between(0, 16 * brightest) / 4.0;
  return {low, high, *rc::gen::element(Norm::l1, Norm::l2)};
}

cv::Mat any_noise(int frames, int brightest) {
  const cv::Size size{between(1, *rc::gen::element(20, 520)), frames * between(1, 70)};
  return datasets::noise_image(size, brightest, between(0, 1000));
}

TEST_P(EveryVariant, MatchesCannyInAnyShapeAndOnAnyThreads) {
  EXPECT_TRUE(rc::check([&] {
    const ImageArrangement arrangement = any_arrangement();
    const int brightest = *rc::gen::element(1, 7, 255);
    const cv::Mat image = any_noise(arrangement.frames, brightest);
    const Parameters parameters = any_parameters(brightest);
    const auto engine = make(parameters, between(1, 5));
    const auto processor = *rc::gen::element(variant_->processor, harness::Processor::serial);
    const auto result = same(run_resident(*engine, processor, image, arrangement),
                             canny(image, parameters, arrangement.frames));
    if (!result) RC_FAIL(result.message());
  }));
}

TEST_P(EveryVariant, MatchesTheReferenceOnSixteenBitsInAnyShape) {
  EXPECT_TRUE(rc::check([&] {
    const ImageArrangement arrangement = any_arrangement();
    const int brightest = *rc::gen::element(256, 16383, 65535);
    const cv::Mat image = any_noise(arrangement.frames, brightest);
    const Parameters parameters = any_parameters(brightest);
    const auto reference = detail::make_reference(parameters, {});
    const auto result = same(run(image, parameters, arrangement, true),
                             harness::find_edges(*reference, image, arrangement.frames, true));
    if (!result) RC_FAIL(result.message());
  }));
}

}  // namespace
}  // namespace voxpix::edge
