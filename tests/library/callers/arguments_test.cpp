#include <climits>

#include <gmock/gmock.h>

#include "library/inputs.hpp"

namespace voxpix::test {
namespace {

using detail::kNoXyz;
using detail::xyz_offset;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Execution kCpu{Backend::cpu};

// clang-format off
struct Stamped { double t; float x, y, z; };
struct IntensityFirst { float i, x, y, z; };
struct CapitalFloats { float i, X, Y, Z; };
struct OtherNames { float east, north, up; int label; };
struct WithArray { float xyz[3]; double t; };
struct WithVector { Eigen::Vector3f position; float i; };
struct Inherits : IntensityFirst { int ring; };

struct CapitalDoubles { double X, Y, Z; };
struct Doubles { double x, y, z; };
struct Apart { float x, i, y, z; };
struct Reversed { float z, y, x; };
struct UnnamedAfterTime { double t; float east, north, up; };
struct UnnamedIntegers { int east, north, up; };
struct VectorAfterTime { double t; Eigen::Vector3f position; };
struct Span { float& operator[](int) const; float* data; std::size_t size; };
// clang-format on

template <class... Point>
constexpr bool kStartWithXyz = ((xyz_offset<Point>() == 0) && ...);
/// view_points does not compile for these.
template <class... Point>
constexpr bool kAreRefused = ((xyz_offset<Point>() == kNoXyz) && ...);

static_assert(kStartWithXyz<OtherNames, WithArray, WithVector, Eigen::Vector3f, Eigen::Vector4f,
                            std::array<float, 3>, const std::array<float, 5>, float[3]>);
static_assert(
    kAreRefused<CapitalDoubles, Doubles, Apart, Reversed, UnnamedAfterTime, UnnamedIntegers,
                VectorAfterTime, Span, Eigen::Vector3d, Eigen::Vector2f, Eigen::VectorXf,
                std::vector<float>, std::array<double, 3>, std::array<float, 2>, float>);
static_assert(xyz_offset<CapitalFloats>() == 4 && xyz_offset<Inherits>() == 4);

TEST(ViewPoints, FindsCoordinatesThatDoNotComeFirst) {
  std::vector<Stamped> stamped(70, {0.5, 1, 2, 3});
  std::vector<IntensityFirst> bright(70, {9, 1, 2, 3});
  add::Adder adder({}, kCpu);
  adder.apply(view_points(stamped));
  adder.apply(view_points(bright));
  EXPECT_THAT(stamped, testing::Each(testing::FieldsAre(0.5, 3, 5, 7)));
  EXPECT_THAT(bright, testing::Each(testing::FieldsAre(9, 3, 5, 7)));
  stamped = {};
  EXPECT_NO_THROW(adder.apply(view_points(stamped)));
}

template <class Call>
void expect_refusal(Call call, const char* cause) {
  EXPECT_THAT(call, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
}

TEST(Arguments, ANegativePitchOrStrideIsRefused) {
  std::vector<std::uint8_t> pixels(200), edges(200);
  const auto minus = [](std::size_t bytes) { return 0 - bytes; };
  const ImageView<const std::uint8_t> flipped{&pixels[90], 10, 10, minus(10)};
  const ImageView<const std::uint8_t> backwards{&pixels[100], 10, 10,        10,
                                                Memory::host, 2,  minus(100)};
  expect_refusal([&] { edge::Detector({}, kCpu).detect(flipped, {edges.data(), 10, 10, 10}); },
                 "negative");
  expect_refusal([&] { lcm::Detector({}, kCpu).detect(backwards); }, "negative");
  Points points(4);
  expect_refusal([&] { add::Adder({}, kCpu).apply({points[3].data(), 4, minus(16)}); }, "negative");
}

TEST(Arguments, APartThatReachesPastItsViewIsRefused) {
  std::vector<std::uint8_t> pixels(100);
  const ImageView<std::uint8_t> image{pixels.data(), 10, 10, 10};
  EXPECT_EQ(image.region(9, 9, 1, 1).data, &pixels[99]);
  for (const std::array<int, 4> box : {std::array{-1, 0, 2, 2},
                                       {0, -1, 2, 2},
                                       {9, 0, 2, 2},
                                       {0, 9, 2, 2},
                                       {1, 0, INT_MAX, 2},
                                       {4, 4, -2, 2}}) {
    expect_refusal([&] { image.region(box[0], box[1], box[2], box[3]); }, "past the image");
  }
  expect_refusal([&] { image.frame(1); }, "not in the batch");
  Points points(4);
  expect_refusal([&] { view_points(points).slice(2, 3); }, "past the points");
}

TEST(Arguments, AnEnumOutOfRangeIsNamed) {
  expect_refusal([] { add::Adder({}, {static_cast<Backend>(4)}); }, "backend");
  expect_refusal([] { edge::Detector({50, {}, static_cast<edge::Norm>(2)}, kCpu); }, "norm");
  expect_refusal([] { lcm::Detector({static_cast<lcm::Method>(-1)}, kCpu); }, "method");
  expect_refusal([] { ndt::Registration({{1}, static_cast<ndt::Neighbours>(3)}, kCpu); },
                 "neighbours");
  expect_refusal([] { to_string(static_cast<ndt::Status>(99)); }, "status");
  Points points(4);
  const MutablePointView nowhere{points[0].data(), 4, 16, static_cast<Memory>(2)};
  expect_refusal([&] { add::Adder().apply(nowhere); }, "Memory::host or");
  expect_refusal([&] { edge::Detector().reserve(4, 4, 1, nowhere.memory); }, "Memory::host or");
}

TEST(Arguments, ATransposedGuessIsRefused) {
  const Points points = yard(100, 1);
  const Pose transposed(Eigen::Matrix4d(small_motion().matrix().transpose()));
  ndt::Registration registration({}, kCpu);
  expect_refusal([&] { registration.align(view_points(points), transposed); }, "transposed");
  expect_refusal([&] { registration.search(view_points(points), {transposed}); }, "transposed");
  expect_refusal([&] { ndt::guesses_around(transposed, 1, 1); }, "transposed");
  const Pose inverted(
      Eigen::Matrix4d(small_motion().matrix().cast<float>().inverse().cast<double>()));
  EXPECT_NO_THROW(registration.align(view_points(points), inverted));
}

TEST(Arguments, ReserveHasTheLimitsOfTheCalls) {
  expect_refusal([] { add::Adder({}, kCpu).reserve(10, 8); }, "stride");
  expect_refusal([] { edge::Detector({}, kCpu).reserve(INT_MAX, INT_MAX); }, "one call takes");
  expect_refusal([] { lcm::Detector({}, kCpu).reserve(0, 5); }, "at least 1");
  expect_refusal([] { ndt::Registration({}, kCpu).reserve(1U << 29, 1); }, "more than");
  expect_refusal([] { add::Adder({}, {Backend::cpu, 0, 0, nullptr, -2}); }, "device");
}

}  // namespace
}  // namespace voxpix::test
