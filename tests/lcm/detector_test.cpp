#include <future>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <voxpix/lcm.hpp>

#include "device/buffer.hpp"
#include "lcm/packed_image.hpp"
#include "lcm/support.hpp"
#include "support/skips.hpp"

namespace voxpix::lcm {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

auto refuses(const char* words) { return ThrowsMessage<InvalidArgument>(HasSubstr(words)); }

/// Frames below each other, with a row between them that belongs to none.
template <class Pixel>
ImageView<const Pixel> spaced_frames(const cv::Mat& image, int frames) {
  const int rows = image.rows / frames;
  return {image.ptr<Pixel>(),  image.cols, rows - 1, image.step[0], Memory::host, frames,
          rows * image.step[0]};
}

TEST(LcmDetector, BadParametersAreNamed) {
  EXPECT_THAT([] { Detector({Method::lcm, {3, 4}}); }, refuses("odd and from 1 to 15, not 4"));
  EXPECT_THAT([] { Detector({Method::lcm, {17}}); }, refuses("not 17"));
  EXPECT_THAT([] { Detector({Method::lcm, {-3}}); }, refuses("not -3"));
  EXPECT_THAT([] { Detector({Method::lcm, {}}); }, refuses("at least one cell size"));
  EXPECT_THAT([] { Detector({Method::lcm, {3}, NAN}); }, refuses("k must be"));
  EXPECT_THAT([] { Detector({Method::lcm, {3}, -1}); }, refuses("k must be"));
}

TEST(LcmDetector, BadViewsAreNamed) {
  Detector detector({}, {Backend::cpu});
  const cv::Mat1b frame(8, 40, 1);
  const cv::Mat1b wide(1, 32769, 1);
  auto view = view_image<const std::uint8_t>(frame);
  std::vector<std::uint32_t> words;
  float value = 0;
  EXPECT_THAT([&] { detector.copy_map({&value, 1, 1, 4}); }, refuses("no frame"));
  EXPECT_THAT([&] { detector.detect(ImageView<const std::uint8_t>{}); }, refuses("frames:"));
  EXPECT_THAT([&] { detector.detect(view_image<const std::uint8_t>(wide)); }, refuses("at most"));
  EXPECT_THAT([&] { detector.detect(view, view_image<std::uint8_t>(wide)); }, refuses("mask:"));
  EXPECT_THAT([&] { detector.mark(view, {detail::resize_image(words, 1, 8, 1), &value}); },
              refuses("bits: width, height and frames must be 2 x 8 x 1"));
  EXPECT_THAT([&] { detector.mark(view, {detail::resize_image(words, 2, 8, 1)}); },
              refuses("thresholds:"));
  view.memory = Memory::device;
  EXPECT_THAT([&] { detector.detect(view); }, refuses("device memory"));
}

TEST(LcmDetector, EveryInstructionSetGivesTheReferencesMap) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::DisableTargets(target - 1);  // the better targets have the lower bits
    for (const Method method : {Method::lcm, Method::mpcm}) {
      for (const auto& [depth, levels] : {std::pair(CV_8U, 256), {CV_16U, 65536}}) {
        const cv::Mat frame = random_frame(403, 37, depth, levels, 2);
        const Parameters parameters{method, {1, 3, 9, 15}, 2};
        const Outcome expected = run_variant("reference", frame, parameters);
        const Outcome outcome = run_variant("cpu", frame, parameters);
        EXPECT_TRUE(same_pixels(outcome.map, expected.map)) << hwy::TargetName(target);
        EXPECT_TRUE(same_pixels(outcome.mask, expected.mask)) << hwy::TargetName(target);
      }
    }
  }
  hwy::DisableTargets(0);
}

class EachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cuda) SKIP_WITHOUT_GPU();
  }
};

/// Each frame of a batch must get what the reference finds in it alone.
template <class Pixel>
void expect_frames_alone(Detector& detector, const Parameters& parameters, int width, int height,
                         int frames) {
  const int depth = cv::traits::Depth<Pixel>::value;
  cv::Mat image(frames * (height + 1), width, depth);
  for (int frame = 0; frame < frames; ++frame) {
    const int levels = (20 + frame % 200) << 8 * (sizeof(Pixel) - 1);
    random_frame(width, height + 1, depth, levels, frame + 1)
        .copyTo(image.rowRange(frame * (height + 1), (frame + 1) * (height + 1)));
  }
  const auto batch = spaced_frames<Pixel>(image, frames);
  const std::vector<Detection>& detections = detector.detect(batch);
  ASSERT_EQ(detections.size(), static_cast<std::size_t>(frames));
  Detector reference(parameters, {Backend::reference});
  for (int frame = 0; frame < frames; ++frame) {
    const Detection& expected = reference.detect(batch.frame(frame)).front();
    EXPECT_FLOAT_EQ(detections[frame].threshold, expected.threshold);
    EXPECT_TRUE(detections[frame].targets == expected.targets) << "frame " << frame;
  }
}

TEST_P(EachBackend, OneObjectTakesBatchesOfChangingSizeAndDepth) {
  for (const Method method : {Method::lcm, Method::mpcm}) {
    const Parameters parameters{method, {3, 5, 7, 9}, 1.5};
    Detector detector(parameters, {GetParam()});
    expect_frames_alone<std::uint8_t>(detector, parameters, 50, 40, 3);
    expect_frames_alone<std::uint8_t>(detector, parameters, 150, 70, 40);
    expect_frames_alone<std::uint16_t>(detector, parameters, 144, 35, 40);
    expect_frames_alone<std::uint8_t>(detector, parameters, 7, 9, 2);
  }
}

TEST_P(EachBackend, TwoObjectsOnTwoThreadsDoNotDisturbEachOther) {
  const auto work = [backend = GetParam()](Method method, int width) {
    const Parameters parameters{method, {3, 9}, 2};
    const auto stream =
        backend == Backend::cuda ? device::make_stream() : device::OwnedStream(nullptr, nullptr);
    Detector detector(parameters, {backend, 2, 0, stream.get()});
    for (int run = 0; run < 10; ++run)
      expect_frames_alone<std::uint8_t>(detector, parameters, width, 40, 2);
  };
  auto other = std::async(std::launch::async, work, Method::lcm, 90);
  work(Method::mpcm, 61);
  other.get();
}

INSTANTIATE_TEST_SUITE_P(Lcm, EachBackend, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& row) {
                           return row.param == Backend::cpu ? "cpu" : "cuda";
                         });

ImageView<const std::uint8_t> upload(const cv::Mat& image, const device::Buffer<std::uint8_t>& to) {
  device::copy(to.data(), image.data, image.total(), nullptr);
  return {to.data(), image.cols, image.rows, image.step, Memory::device};
}

TEST(LcmDetector, ADeviceRegionAtAnyAlignmentIgnoresThePixelsAroundIt) {
  SKIP_WITHOUT_GPU();
  const cv::Mat image = random_frame(208, 90, CV_8U, 256, 3);
  const device::Buffer<std::uint8_t> buffer(image.total());
  const auto on_device = upload(image, buffer);
  const Parameters parameters{Method::lcm, {3, 5, 7, 9}, 1};
  Detector detector(parameters, {Backend::cuda});
  for (const cv::Rect region : {cv::Rect(16, 5, 160, 70), {32, 0, 77, 90}, {3, 9, 128, 64}}) {
    const auto view = on_device.region(region.x, region.y, region.width, region.height);
    EXPECT_TRUE(detector.detect(view).front().targets ==
                run_variant("reference", image(region), parameters).detection.targets)
        << region;
  }
}

TEST(LcmDetector, ReservesAFewBytesAPixelAndNoMoreLater) {
  SKIP_WITHOUT_GPU();
  const cv::Mat frame = random_frame(640, 512, CV_8U, 256, 4);
  const device::Buffer<std::uint8_t> buffer(frame.total());
  const auto on_device = upload(frame, buffer);
  for (const auto& [method, bytes] : {std::pair(Method::lcm, 5), {Method::cfar, 7}}) {
    const std::size_t before = device::bytes_in_use();
    Detector detector({method}, {Backend::cuda});
    detector.reserve(frame.cols, frame.rows, 1, Memory::device);
    const std::size_t in_use = device::bytes_in_use();
    EXPECT_LE(in_use - before, bytes * frame.total());
    detector.detect(on_device);
    detector.detect(on_device.region(0, 0, 640, 100));
    EXPECT_EQ(device::bytes_in_use(), in_use);
  }
}

}  // namespace
}  // namespace voxpix::lcm
