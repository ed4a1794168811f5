#include <voxpix/add.hpp>

#include <cmath>
#include <cstring>
#include <future>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "support/placed_buffer.hpp"
#include "support/skips.hpp"

namespace voxpix::add {
namespace {

using harness::Placement;
using Bits = std::vector<std::uint32_t>;

constexpr Parameters kOffset{{0.1F, -7, 3e5F}};

/// A cloud that starts `skip` words into a buffer and ends, after its last z, three words early.
struct Shape {
  std::size_t points;
  std::size_t stride_words;
  std::size_t skip;

  MutablePointView view(void* buffer, Memory memory = Memory::host) const {
    return {static_cast<float*>(buffer) + skip, points, 4 * stride_words, memory};
  }
  std::size_t words() const { return skip + (points - 1) * stride_words + 3 + 3; }
};

Bits random_bits(std::size_t words) {
  Bits bits(words);
  std::mt19937 engine(words);
  for (auto& word : bits) word = engine();
  return bits;
}

/// Whether every bit of the buffer, the words around the cloud too, ends as the reference's.
bool agrees(Adder& adder, const Shape& shape, harness::Processor processor, Placement placement,
            Stream stream = nullptr) {
  Bits expected = random_bits(shape.words());
  harness::PlacedBuffer buffer(4 * shape.words(), placement, processor, stream);
  buffer.write(expected.data());
  adder.apply(shape.view(buffer.as<void>(), buffer.memory()));
  Bits actual(shape.words());
  buffer.read(actual.data());
  Adder(kOffset, {Backend::reference}).apply(shape.view(expected.data()));
  return actual == expected;
}

struct Way {
  const char* name;
  Backend backend;
  Placement placement;
};

class EveryWay : public testing::TestWithParam<Way> {
 protected:
  void SetUp() override {
    if (GetParam().backend == Backend::cuda) SKIP_WITHOUT_GPU();
  }

  static bool agrees(Adder& adder, const Shape& shape) {
    const bool gpu = GetParam().backend == Backend::cuda;
    return add::agrees(adder, shape, gpu ? harness::Processor::gpu : harness::Processor::threaded,
                       GetParam().placement);
  }
};

TEST_P(EveryWay, TakesAnyStrideSizeAndAddress) {
  Adder adder(kOffset, {GetParam().backend});
  for (const std::size_t stride : {3, 4, 5, 7, 8, 12, 13, 33}) {
    for (const std::size_t points : {1, 2, 11, 1031}) {
      for (const std::size_t skip : {0, 1, 2, 3}) {
        EXPECT_TRUE(agrees(adder, {points, stride, skip}))
            << points << 'x' << stride << '+' << skip;
      }
    }
  }
}

TEST_P(EveryWay, TakesCloudsOfManyChunksAndPointsWiderThanAChunk) {
  for (const int threads : {1, 3}) {
    Adder adder(kOffset, {GetParam().backend, threads});
    for (const Shape shape : {Shape{700'001, 5, 1}, Shape{100, 4, 0}, Shape{2, 3'000'000, 3}}) {
      EXPECT_TRUE(agrees(adder, shape)) << shape.points << " points, " << threads << " threads";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Add, EveryWay,
                         testing::Values(Way{"cpu", Backend::cpu, Placement::pageable},
                                         Way{"cuda_pageable", Backend::cuda, Placement::pageable},
                                         Way{"cuda_pinned", Backend::cuda, Placement::pinned},
                                         Way{"cuda_resident", Backend::cuda, Placement::resident}),
                         [](const auto& way) { return way.param.name; });

TEST(Add, GivesTheKnownAnswerAndLeavesNansAndOtherFieldsAlone) {
  const std::uint32_t signalling_nan = 0x7f800123;
  for (const Backend backend : {Backend::reference, Backend::cpu, Backend::automatic}) {
    std::vector<std::array<float, 4>> points = {{1, -3, 0.5F, 9}, {0, HUGE_VALF, 0x1p26F, -0.0F}};
    std::memcpy(points[1].data(), &signalling_nan, sizeof signalling_nan);
    Adder({}, {backend}).apply(view_points(points));
    EXPECT_THAT(points[0], testing::ElementsAre(3, 0, 4.5F, 9));
    Bits second(4);
    std::memcpy(second.data(), points[1].data(), sizeof points[1]);
    // 2^26 + 4 lies halfway between two floats, and rounds to the even one.
    EXPECT_THAT(second, testing::ElementsAre(signalling_nan, 0x7f800000, 0x4c800000, 0x80000000));
  }
}

TEST(Add, RefusesBadArgumentsAndAcceptsAnEmptyCloud) {
  EXPECT_THROW(Adder(Parameters{{0, NAN, 0}}), InvalidArgument);
  EXPECT_THROW(Adder(Parameters{{HUGE_VALF, 0, 0}}), InvalidArgument);
  EXPECT_THROW(Adder({}, {Backend::cpu, 0, 100}), InvalidArgument);
  std::array<float, 8> words{};
  Adder adder({}, {Backend::cpu});
  EXPECT_THROW(adder.apply({words.data(), 2, 14}), InvalidArgument);
  EXPECT_THROW(adder.apply({nullptr, 2}), InvalidArgument);
  EXPECT_THROW(adder.apply({words.data(), 2, 16, Memory::device}), InvalidArgument);
  EXPECT_THAT(words, testing::Each(0));
  EXPECT_NO_THROW(adder.apply({}));
  EXPECT_NO_THROW(Adder().apply({}));
}

TEST(AddOnGpu, DeviceMemoryStaysFarBelowTheCloudsSize) {
  SKIP_WITHOUT_GPU();
  const Shape shape{10'000'000, 4, 0};
  for (const Placement placement : {Placement::pageable, Placement::pinned}) {
    const std::size_t before = device::bytes_in_use();
    Adder adder(kOffset, {Backend::cuda});
    EXPECT_TRUE(agrees(adder, shape, harness::Processor::gpu, placement));
    EXPECT_LE(device::bytes_in_use() - before, 64 << 20);
  }
}

TEST(AddOnGpu, WaitsForWorkThatTheStreamHasQueuedOnHostPoints) {
  SKIP_WITHOUT_GPU();
  constexpr std::size_t kPoints = 2'000'000;
  const auto stream = device::make_stream();
  const device::Buffer<float> zeros(3 * kPoints);
  const device::PinnedBuffer<float> points(3 * kPoints);
  std::fill_n(points.data(), 3 * kPoints, 100.0F);
  Adder adder({{1, 1, 1}}, {Backend::cuda, 0, 0, stream.get()});
  adder.apply({points.data(), kPoints});  // allocating would wait for the device by itself
  for (int repeat = 0; repeat < 100; ++repeat) {
    device::fill(zeros.data(), 0, zeros.bytes(), stream.get());
  }
  device::copy(points.data(), zeros.data(), zeros.bytes(), stream.get());
  adder.apply({points.data(), kPoints});
  device::synchronize(stream.get());
  EXPECT_EQ(std::count(points.data(), points.data() + 3 * kPoints, 1.0F), 3 * kPoints);
}

TEST(AddOnGpu, TwoObjectsOnTwoThreadsAndStreamsDoNotDisturbEachOther) {
  SKIP_WITHOUT_GPU();
  const auto work = [](std::size_t stride) {
    const auto stream = device::make_stream();
    Adder adder(kOffset, {Backend::cuda, 2, 0, stream.get()});
    bool right = true;
    for (const auto placement : {Placement::pageable, Placement::pinned, Placement::resident}) {
      right &=
          agrees(adder, {300'000, stride, 1}, harness::Processor::gpu, placement, stream.get());
    }
    return right;
  };
  auto other = std::async(std::launch::async, work, 5);
  EXPECT_TRUE(work(4));
  EXPECT_TRUE(other.get());
}

}  // namespace
}  // namespace voxpix::add
