#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include <voxpix/adaptors/opencv.hpp>

#include "device/buffer.hpp"
#include "support/skips.hpp"

// What replaces a program's calls of OpenCV, against those calls.
namespace voxpix::edge {
namespace {

cv::Mat noise(cv::Size size, int type, int levels) {
  cv::Mat image(size, type);
  cv::RNG(size.area()).fill(image, cv::RNG::UNIFORM, 0, levels);
  return image;
}

bool equal(const cv::Mat& one, const cv::Mat& other) {
  return one.size() == other.size() && one.type() == other.type() &&
         cv::norm(one, other, cv::NORM_INF) == 0;
}

TEST(OpenCv, ColourAndBlurGiveItsBits) {
  for (const Backend backend : {Backend::reference, Backend::cpu, Backend::automatic}) {
    for (const cv::Size size : {cv::Size(1, 9), {2, 2}, {3, 5}, {301, 67}}) {
      for (const int blur : {0, 3, 5, 7}) {
        for (const Norm norm : {Norm::l1, Norm::l2}) {
          const cv::Mat image = noise(size, CV_8UC3, blur == 0 && norm == Norm::l1 ? 9 : 256);
          cv::Mat smooth = image.clone(), expected, found(size, CV_8U);
          if (blur != 0) cv::GaussianBlur(image, smooth, {blur, blur}, 0);
          cv::Canny(smooth, expected, 20, 40, 3, norm == Norm::l2);
          Detector({20, 40, norm, blur}, {backend})
              .detect(view_image<const Colour<std::uint8_t>>(image),
                      view_image<std::uint8_t>(found));
          EXPECT_TRUE(equal(found, expected)) << size << " by " << blur;
        }
      }
    }
  }
}

TEST(OpenCv, DxAndDyAreSobelsAtBothDepths) {
  const auto check = [](auto pixel, int blur) {
    using Pixel = const decltype(pixel);
    const cv::Mat image =
        noise({131, 40}, sizeof pixel == 1 ? CV_8U : CV_16U, 1 << 8 * sizeof pixel);
    cv::Mat smooth = image.clone(), expected, edges(image.size(), CV_8U);
    if (blur != 0) cv::GaussianBlur(image, smooth, {blur, blur}, 0);
    cv::Mat1f dx(image.size()), dy(image.size());
    GradientMaps maps;
    maps.dx = view_image<float>(dx);
    maps.dy = view_image<float>(dy);
    Detector({50, {}, Norm::l1, blur})
        .detect(view_image<Pixel>(image), view_image<std::uint8_t>(edges), maps);
    cv::Sobel(smooth, expected, CV_32F, 1, 0, 3, 1, 0, cv::BORDER_REPLICATE);
    EXPECT_TRUE(equal(dx, expected)) << sizeof pixel << " bytes by " << blur;
    cv::Sobel(smooth, expected, CV_32F, 0, 1, 3, 1, 0, cv::BORDER_REPLICATE);
    EXPECT_TRUE(equal(dy, expected)) << sizeof pixel << " bytes by " << blur;
  };
  for (const int blur : {0, 3, 5, 7}) {
    check(std::uint8_t{}, blur);
    check(std::uint16_t{}, blur);
  }
}

TEST(OpenCv, CannyAllocatesItsResultAndWorksInPlace) {
  for (const int type : {CV_8UC1, CV_8UC3}) {
    for (const bool l2 : {false, true}) {
      cv::Mat image = noise({90, 50}, type, 256), expected, found(3, 3, CV_32F);
      cv::Canny(image, expected, 200, 700, 3, l2);
      voxpix::Canny(image, found, 200, 700, 3, l2);
      EXPECT_TRUE(equal(found, expected));
      voxpix::Canny(image, image, 200, 700, 3, l2);
      EXPECT_TRUE(equal(image, expected));
    }
  }
}

TEST(OpenCv, CannyWritesIntoARegionAndLeavesItsResultAloneIfItRefuses) {
  cv::Mat image = noise({90, 50}, CV_8U, 256), expected = image.clone();
  const cv::Rect box(5, 7, 40, 30);
  cv::Canny(image(box).clone(), expected(box), 200, 700);
  voxpix::Canny(image(box), image(box), 200, 700);
  EXPECT_TRUE(equal(image, expected));
  EXPECT_THROW(voxpix::Canny(cv::Mat(), image, 1, 2), InvalidArgument);
  EXPECT_THROW(voxpix::Canny(cv::Mat(4, 4, CV_32F), image, 1, 2), InvalidArgument);
  EXPECT_THROW(voxpix::Canny(expected, image, 1, 2, 5), InvalidArgument);
  EXPECT_THROW(voxpix::Canny(expected(box), image, NAN, 2), InvalidArgument);
  EXPECT_TRUE(equal(image, expected));
}

// Pinned images cross the link in bands, and pageable ones in pieces, here more than are staged at
// once.
TEST(OpenCv, LargeImagesFromEitherKindOfHostMemoryGiveItsBits) {
  SKIP_WITHOUT_GPU();
  for (const cv::Size size : {cv::Size(2051, 1100), {6400, 5500}}) {
    const cv::Mat pageable = noise(size, CV_8U, 256);
    const device::PinnedBuffer<std::uint8_t> memory(size.area());
    const cv::Mat pinned(size, CV_8U, memory.data());
    pageable.copyTo(pinned);
    for (const int blur : {0, 7}) {
      cv::Mat smooth = pageable.clone(), expected;
      if (blur != 0) cv::GaussianBlur(pageable, smooth, {blur, blur}, 0);
      cv::Canny(smooth, expected, 40, 40);
      Detector detector({40, {}, Norm::l1, blur}, {Backend::cuda});
      for (const cv::Mat& image : {pinned, pageable}) {
        const cv::Mat found(size, CV_8U, 7);
        detector.detect(view_image<const std::uint8_t>(image), view_image<std::uint8_t>(found));
        EXPECT_TRUE(equal(found, expected)) << size << " by " << blur;
      }
    }
  }
}

}  // namespace
}  // namespace voxpix::edge
