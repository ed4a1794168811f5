#include <cuda.h>

#include <atomic>
#include <chrono>
#include <thread>

#include <gmock/gmock.h>

#include "cuda/context.hpp"
#include "library/algorithms.hpp"

// What only a real GPU can show: the order of streams, graphs, and a share of the card.
namespace voxpix::test {
namespace {

class Streams : public testing::Test {
 protected:
  void SetUp() override {
    if (!device::available()) GTEST_SKIP() << device::unavailable_reason();
    first = device::make_stream();
    second = device::make_stream();
  }

  Execution on_first() const { return {Backend::cuda, 0, 0, first.get()}; }

  device::OwnedStream first{nullptr, device::destroy_stream};
  device::OwnedStream second{nullptr, device::destroy_stream};
};

/// Holds a stream up, on the host, until the end of the scope or for five seconds.
class Gate {
 public:
  explicit Gate(Stream stream) : stream_(stream) {
    VOXPIX_CUDA_CHECK(cudaLaunchHostFunc(stream, wait_until_open, &open_));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    open_ = true;
    cudaStreamSynchronize(stream_);
  }

 private:
  static void wait_until_open(void* open) {
    for (int waits = 0; waits < 5000 && !*static_cast<std::atomic<bool>*>(open); ++waits) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  Stream stream_;
  std::atomic<bool> open_{false};
};

bool is_busy(Stream stream) { return cudaStreamQuery(stream) == cudaErrorNotReady; }

/// Noise and its outputs on the device.
struct Frame {
  explicit Frame(int pixels_a_side) : side(pixels_a_side) {}

  void queue(edge::Detector& canny, lcm::Detector& infrared) {
    const std::size_t pitch = side;
    const ImageView<const std::uint8_t> view{image.data(), side, side, pitch, Memory::device};
    canny.detect(view, {edges.data(), side, side, pitch, Memory::device});
    infrared.mark(view,
                  {{bits.data(), side / 32, side, pitch / 8, Memory::device}, threshold.data()});
  }

  auto outputs(Stream stream) {
    return std::tuple(edges.read(stream), bits.read(stream), threshold.read(stream));
  }

  int side;
  Placed<std::uint8_t> image{random_values<std::uint8_t>(side * side, 256), Memory::device};
  Placed<std::uint8_t> edges{std::vector<std::uint8_t>(side * side), Memory::device};
  Placed<std::uint32_t> bits{std::vector<std::uint32_t>(side * side / 32), Memory::device};
  Placed<float> threshold{{0}, Memory::device};
};

TEST_F(Streams, ANewStreamWaitsForTheOldOnesWork) {
  AllAlgorithms all(on_first());
  const auto expected = all.run();
  {
    const Gate gate(first.get());
    all.set_stream(second.get());
    EXPECT_TRUE(is_busy(second.get()));
  }
  EXPECT_EQ(all.registration.execution().stream, second.get());
  const Gate gate(first.get());
  EXPECT_EQ(all.run(), expected);
  EXPECT_TRUE(is_busy(first.get()));
}

TEST_F(Streams, WaitReturnsOnceTheObjectsStreamIsIdle) {
  const add::Adder adder({}, on_first());
  const auto pause = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  VOXPIX_CUDA_CHECK(cudaLaunchHostFunc(first.get(), pause, nullptr));
  wait(adder.execution());
  EXPECT_FALSE(is_busy(first.get()));
}

TEST_F(Streams, GrowingDoesNotWaitForAnotherStream) {
  const auto expected = AllAlgorithms(on_first(), 20).run(300);  // which loads the kernels
  AllAlgorithms all(on_first(), 20);
  all.run(10);
  const Gate gate(second.get());
  EXPECT_EQ(all.run(300), expected);
  EXPECT_TRUE(is_busy(second.get()));
}

TEST_F(Streams, AGraphNeedsNoFirstCallAndOutlastsLargerImages) {
  Frame captured(256), direct(256), larger(2048);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  VOXPIX_CUDA_CHECK(cudaStreamBeginCapture(first.get(), cudaStreamCaptureModeGlobal));
  edge::Detector canny({100, 900}, on_first());
  lcm::Detector infrared({lcm::Method::mpcm}, {Backend::cuda, 0, 0, second.get()});
  infrared.set_stream(first.get());
  captured.queue(canny, infrared);
  EXPECT_THAT(
      [&] {
        infrared.detect(
            ImageView<const std::uint8_t>{captured.image.data(), 8, 8, 8, Memory::device});
      },
      testing::ThrowsMessage<InvalidArgument>(testing::HasSubstr("cannot capture")));
  VOXPIX_CUDA_CHECK(cudaStreamEndCapture(first.get(), &graph));
  VOXPIX_CUDA_CHECK(cudaGraphInstantiate(&runnable, graph));

  direct.queue(canny, infrared);
  const std::size_t before = device::bytes_in_use();
  larger.queue(canny, infrared);
  device::synchronize(first.get());
  EXPECT_GT(device::bytes_in_use(), before);
  VOXPIX_CUDA_CHECK(cudaGraphLaunch(runnable, first.get()));
  EXPECT_TRUE(captured.outputs(first.get()) == direct.outputs(first.get()));
  EXPECT_THAT(captured.edges.read(), testing::Contains(255));
  VOXPIX_CUDA_CHECK(cudaGraphExecDestroy(runnable));
  VOXPIX_CUDA_CHECK(cudaGraphDestroy(graph));
}

#if CUDA_VERSION >= 12050

template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = nullptr;
  VOXPIX_CUDA_CHECK(
      cudaGetDriverEntryPointByVersion(name, &function, 12050, cudaEnableDefault, nullptr));
  ASSERT_EQ(reinterpret_cast<Function*>(function)(arguments...), CUDA_SUCCESS) << name;
}
#define DRIVER(name, ...) ASSERT_NO_FATAL_FAILURE(call_driver<decltype(name)>(#name, __VA_ARGS__))

TEST_F(Streams, OneThatOwnsAFewMultiprocessorsRunsEveryAlgorithm) {
  CUdevResource card{}, part{};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx context = nullptr;
  Stream stream = nullptr;
  DRIVER(cuDeviceGetDevResource, 0, &card, CU_DEV_RESOURCE_TYPE_SM);
  DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &card, nullptr, 0U, 4U);
  DRIVER(cuDevResourceGenerateDesc, &description, &part, 1U);
  DRIVER(cuGreenCtxCreate, &context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  DRIVER(cuGreenCtxStreamCreate, &stream, context, CU_STREAM_NON_BLOCKING, 0);
  // Nothing is launched unless the share is known.
  ASSERT_EQ(device::multiprocessors_of(stream), static_cast<int>(part.sm.smCount));
  {
    AllAlgorithms all(on_first(), 20);
    const auto expected = all.run(300);
    all.set_stream(stream);
    const auto found = all.run(300);
    for (std::size_t at = 0; at < found.size(); ++at) {
      EXPECT_NEAR(found[at], expected[at], at < 5 ? 0 : 1e-2 * std::abs(expected[at])) << at;
    }
  }
  device::destroy_stream(stream);
  DRIVER(cuGreenCtxDestroy, context);
}

#endif

}  // namespace
}  // namespace voxpix::test
