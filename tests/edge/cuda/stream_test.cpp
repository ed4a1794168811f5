#include <future>

#include <voxpix/edge.hpp>

#include "cuda/check.hpp"
#include "edge/support.hpp"
#include "generators/edge_images.hpp"
#include "support/skips.hpp"

namespace voxpix::edge {
namespace {

constexpr Parameters kParameters{50, 150, Norm::l2};

/// A detector with a stream of its own, and its images on the device.
struct Pipeline {
  explicit Pipeline(cv::Size size) : image(size, CV_8U, {}, place), edges(size, CV_8U, {}, place) {}

  void queue() { detector.detect(image.view<const std::uint8_t>(), edges.view<std::uint8_t>()); }
  testing::AssertionResult found_edges_of(const cv::Mat& pixels) const {
    return same({edges.read().pixels, {}, {}}, canny(pixels, kParameters));
  }

  device::OwnedStream stream = device::make_stream();
  harness::ImagePlace place{harness::Placement::resident, harness::Processor::gpu, stream.get()};
  harness::PlacedImage image;
  harness::PlacedImage edges;
  Detector detector{kParameters, {Backend::cuda, 0, 0, stream.get()}};
};

TEST(CudaEdges, TwoDetectorsOnTwoThreadsAndStreamsKeepApart) {
  SKIP_WITHOUT_GPU();
  const auto work = [](const cv::Mat& pixels) {
    Pipeline pipeline(pixels.size());
    pipeline.image.write(pixels);
    for (int round = 0; round < 4; ++round) {
      pipeline.edges.poison();
      for (int run = 0; run < 5; ++run) pipeline.queue();
      EXPECT_TRUE(pipeline.found_edges_of(pixels));
    }
  };
  auto other = std::async(std::launch::async, work, datasets::serpentine_image({800, 600}));
  work(datasets::noise_image({801, 600}, 40, 1));
  other.get();
}

// A capture fails if the call waits for the device.
TEST(CudaEdges, ACapturedGraphFindsTheEdgesOfLaterFrames) {
  SKIP_WITHOUT_GPU();
  const cv::Size size(640, 480);
  Pipeline pipeline(size);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  VOXPIX_CUDA_CHECK(cudaStreamBeginCapture(pipeline.stream.get(), cudaStreamCaptureModeGlobal));
  pipeline.queue();
  VOXPIX_CUDA_CHECK(cudaStreamEndCapture(pipeline.stream.get(), &graph));
  VOXPIX_CUDA_CHECK(cudaGraphInstantiate(&runnable, graph));
  for (const cv::Mat& pixels :
       {datasets::serpentine_image(size), datasets::leaves_image(size, 0.1, 1)}) {
    pipeline.image.write(pixels);
    VOXPIX_CUDA_CHECK(cudaGraphLaunch(runnable, pipeline.stream.get()));
    EXPECT_TRUE(pipeline.found_edges_of(pixels));
  }
  VOXPIX_CUDA_CHECK(cudaGraphExecDestroy(runnable));
  VOXPIX_CUDA_CHECK(cudaGraphDestroy(graph));
}

TEST(CudaEdges, ReservesAtMostSixBytesAPixelAndNoMoreLater) {
  SKIP_WITHOUT_GPU();
  const cv::Mat image = datasets::serpentine_image({641, 480});
  const ImageView<const std::uint8_t> view{image.data, image.cols, image.rows, image.step};
  const cv::Mat1b edges(image.size());
  const std::size_t before = device::bytes_in_use();
  Detector detector(kParameters, {Backend::cuda});
  detector.reserve(image.cols, image.rows);
  detector.detect(view, {edges.data, image.cols, image.rows, image.step});
  const std::size_t scratch = device::bytes_in_use() - before;
  EXPECT_LE(scratch, 6 * image.total());
  detector.detect(view.region(0, 0, 600, 400), {edges.data, 600, 400, image.step});
  EXPECT_EQ(device::bytes_in_use() - before, scratch);
}

// Only large images get tall strips and several rounds of them.
TEST(CudaEdges, MatchesCannyAt8KWithARaggedSide) {
  SKIP_WITHOUT_GPU();
  const cv::Mat pixels = datasets::leaves_image({7675, 4321}, 0.1, 2);
  const auto& variant = harness::find_variant(harness::edge_variants(), "cuda");
  for (const Parameters parameters : {Parameters{50}, kParameters, {5, 500}}) {
    EXPECT_TRUE(
        same(run_resident(*make_engine(variant, parameters), variant.processor, pixels, {1, 16}),
             canny(pixels, parameters)));
  }
}

}  // namespace
}  // namespace voxpix::edge
