#include <cstring>
#include <tuple>

#include <gmock/gmock.h>

#include "library/inputs.hpp"

// The public classes against `reference`, on inputs that are small enough for the emulator and for
// qemu, and that end in the middle of every vector, word, warp and tile.
namespace voxpix::test {
namespace {

constexpr Execution kReference{Backend::reference};

/// Frames whose rows are `pitch` pixels apart, starting `margin` pixels into their buffer.
struct Layout {
  int width;
  int height;
  int frames = 1;
  int pitch = width;
  int margin = 0;

  template <class Pixel>
  ImageView<Pixel> view(Pixel* buffer, Memory memory = Memory::host) const {
    const std::size_t bytes = pitch * sizeof(Pixel);
    return {buffer + margin, width, height, bytes, memory, frames, bytes * height};
  }
  std::size_t size() const { return margin + (height * frames - 1) * pitch + width; }
  std::string text() const {
    return testing::PrintToString(std::tie(width, height, frames, pitch));
  }
};

ON_CPU_AND_CUDA(Add);

TEST_P(Add, ChangesTheSameBitsAtAnyStrideAndAddress) {
  const add::Parameters offset{{0.1F, -7, 3e5F}};
  add::Adder adder(offset, execution(64));
  for (const Memory memory : memories()) {
    for (const std::size_t stride : {3, 4, 5, 13}) {
      for (const std::size_t points : {1, 2, 6, 211}) {
        for (const std::size_t skip : {0, 1, 2, 3}) {
          auto expected =
              random_values<std::uint32_t>(skip + (points - 1) * stride + 3, 1ULL << 32);
          Placed<std::uint32_t> found(expected, memory);
          const auto view = [&](std::uint32_t* words, Memory where) {
            return MutablePointView{reinterpret_cast<float*>(words) + skip, points, 4 * stride,
                                    where};
          };
          adder.apply(view(found.data(), memory));
          add::Adder(offset, kReference).apply(view(expected.data(), Memory::host));
          ASSERT_EQ(found.read(), expected) << points << " points of " << stride << " + " << skip;
        }
      }
    }
  }
}

TEST_P(Add, TakesAHostCloudOfManyChunks) {
  Points found = yard(70'001, 1);
  Points expected = found;
  add::Adder({}, execution()).apply(view_points(found));
  add::Adder({}, kReference).apply(view_points(expected));
  EXPECT_TRUE(found == expected);
}

ON_CPU_AND_CUDA(Edge);

template <class Pixel>
auto edges_and_maps(const std::vector<Pixel>& pixels, const Layout& layout, Memory memory,
                    const edge::Parameters& parameters, const Execution& execution) {
  Placed<Pixel> image(pixels, memory);
  Placed<std::uint8_t> edges(std::vector<std::uint8_t>(layout.size(), 7), memory);
  Placed<std::uint8_t> direction(edges.read(), memory);
  Placed<float> magnitude(std::vector<float>(layout.size(), -1), memory);
  Placed<float> dx(magnitude.read(), memory), dy(magnitude.read(), memory);
  edge::Detector(parameters, execution)
      .detect(layout.view<const Pixel>(image.data(), memory), layout.view(edges.data(), memory),
              {layout.view(magnitude.data(), memory), layout.view(direction.data(), memory),
               layout.view(dx.data(), memory), layout.view(dy.data(), memory)});
  return std::tuple(edges.read(), direction.read(), magnitude.read(), dx.read(), dy.read());
}

template <class Channel>
std::vector<Colour<Channel>> random_colours(std::size_t count, std::uint64_t levels) {
  std::vector<Colour<Channel>> pixels(count);
  std::memcpy(pixels.data(), random_values<Channel>(3 * count, levels).data(),
              count * sizeof pixels[0]);
  return pixels;
}

TEST_P(Edge, FindsTheSameEdgesInNoise) {
  const auto check = [](const auto& pixels, const Layout& layout, double unit) {
    for (const edge::Parameters& parameters : {edge::Parameters{300 * unit},
                                               {200 * unit, {}, edge::Norm::l2},
                                               {100 * unit, 900 * unit},
                                               {100 * unit, 600 * unit, edge::Norm::l2}}) {
      const auto expected = edges_and_maps(pixels, layout, Memory::host, parameters, kReference);
      for (const Memory memory : memories()) {
        EXPECT_TRUE(edges_and_maps(pixels, layout, memory, parameters, execution()) == expected)
            << layout.text() << " at " << parameters.low;
      }
    }
  };
  // Rows of whole words, rows that end in a ragged one, and rows that are not aligned, with gaps
  // and without.
  for (const Layout& layout : {Layout{1, 1},
                               {248, 7},
                               {247, 5, 2, 248},
                               {67, 33, 1, 69, 3},
                               {239, 6},
                               {63, 5, 2, 63, 1}}) {
    check(random_values<std::uint8_t>(layout.size(), 256), layout, 1);
  }
  for (const Layout& layout : {Layout{70, 35}, {123, 4, 2, 125, 1}}) {
    check(random_values<std::uint16_t>(layout.size(), 65536), layout, 257);
    check(random_colours<std::uint8_t>(layout.size(), 256), layout, 1);
  }
  check(random_colours<std::uint16_t>(21 * 9, 65536), {21, 9}, 257);
  check(random_colours<std::uint8_t>(21 * 9, 2), {21, 9}, 0.005);  // channels often tie
}

// Their squares need 37 bits, and neighbours differ only in the last of them.
TEST_P(Edge, TellsApartTheSteepest16BitGradients) {
  const Layout layout{131, 24};
  auto pixels = random_values<std::uint16_t>(layout.size(), 3);
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const int x = at % layout.width, y = at / layout.width;
    if ((x + (x < 60 ? 0 : y)) / 3 % 2 == 1) pixels[at] += 65533;
  }
  for (const double high : {0.0, 262135.5, 1e9}) {
    const edge::Parameters parameters{262131, high, edge::Norm::l2};
    EXPECT_TRUE(edges_and_maps(pixels, layout, memories().back(), parameters, execution()) ==
                edges_and_maps(pixels, layout, Memory::host, parameters, kReference));
  }
}

TEST_P(Edge, BlursAlikeAtEverySizeAndBorder) {
  const auto check = [](const auto& pixels, const Layout& layout, double low) {
    for (const int blur : {3, 5, 7}) {
      const edge::Parameters parameters{low, {}, edge::Norm::l1, blur};
      EXPECT_TRUE(edges_and_maps(pixels, layout, memories().back(), parameters, execution()) ==
                  edges_and_maps(pixels, layout, Memory::host, parameters, kReference))
          << layout.text() << " by " << blur;
    }
  };
  for (const Layout& layout : {Layout{1, 1}, {2, 3}, {3, 2}, {37, 18, 2, 41, 1}}) {
    check(random_values<std::uint8_t>(layout.size(), 256), layout, 30);
    check(random_values<std::uint16_t>(layout.size(), 65536), layout, 7000);
    check(random_colours<std::uint8_t>(layout.size(), 256), layout, 30);
  }
  EXPECT_THROW(edge::Detector({50, {}, edge::Norm::l1, 4}, execution()), InvalidArgument);
}

TEST_P(Edge, TakesNewThresholdsBetweenCalls) {
  const Layout layout{67, 33};
  const auto pixels = random_values<std::uint8_t>(layout.size(), 256);
  std::vector<std::uint8_t> edges(layout.size());
  edge::Detector detector({1, {}, edge::Norm::l2}, execution());
  for (const edge::Parameters& next :
       {edge::Parameters{100, 600, edge::Norm::l2}, {300, {}, edge::Norm::l2}}) {
    detector.set_thresholds(next.low, next.high);
    EXPECT_THROW(detector.set_thresholds(5, NAN), InvalidArgument);
    detector.detect(layout.view(pixels.data()), layout.view(edges.data()));
    EXPECT_EQ(edges, std::get<0>(edges_and_maps(pixels, layout, Memory::host, next, kReference)));
  }
}

// It is too long for the flood, and so reaches the union-find.
TEST_P(Edge, FollowsAWeakEdgeThatWindsThroughTheImage) {
  const Layout layout{197, 95};
  std::vector<std::uint8_t> pixels(layout.size());
  for (int y = 2; y < layout.height - 2; ++y) {
    for (int x = 2; x < layout.width - 2; ++x) {
      const bool joins = x / 8 % 2 == 0 ? y >= layout.height - 6 : y < 6;
      const int brightness = std::max(100 - 2 * x - 2 * y, 20);  // strong only at its start
      if (x % 8 < 4 || joins) pixels[y * layout.pitch + x] = brightness;
    }
  }
  const edge::Parameters parameters{40, 300};
  const auto expected = edges_and_maps(pixels, layout, Memory::host, parameters, kReference);
  ASSERT_GT(std::count(std::get<0>(expected).begin(), std::get<0>(expected).end(), 255), 3000);
  for (const Memory memory : memories()) {
    EXPECT_TRUE(edges_and_maps(pixels, layout, memory, parameters, execution()) == expected);
  }
}

ON_CPU_AND_CUDA(Lcm);

template <class Pixel>
auto map_and_targets(const std::vector<Pixel>& pixels, const Layout& layout, Memory memory,
                     const lcm::Parameters& parameters, const Execution& execution) {
  Placed<Pixel> frames(pixels, memory);
  Placed<float> map(std::vector<float>(layout.size(), -1), memory);
  lcm::Detector detector(parameters, execution);
  std::vector<float> thresholds;
  std::vector<std::tuple<std::size_t, double, double, int, float>> targets;
  for (const auto& found : detector.detect(layout.view<const Pixel>(frames.data(), memory))) {
    thresholds.push_back(found.threshold);
    for (const lcm::Target& t : found.targets) {
      targets.emplace_back(thresholds.size(), t.x, t.y, t.area, t.peak);
    }
  }
  detector.copy_map(layout.view(map.data(), memory));
  return std::tuple(map.read(), thresholds, targets);
}

template <class Pixel>
void expect_same_findings(const std::vector<Pixel>& pixels, const Layout& layout,
                          const lcm::Parameters& parameters) {
  SCOPED_TRACE(layout.text() + ", " + std::to_string(8 * sizeof pixels[0]) + " bits");
  const auto [map, thresholds, targets] =
      map_and_targets(pixels, layout, Memory::host, parameters, kReference);
  ASSERT_FALSE(targets.empty());
  for (const Memory memory : Lcm::memories()) {
    const auto found = map_and_targets(pixels, layout, memory, parameters, Lcm::execution());
    EXPECT_TRUE(std::get<0>(found) == map);
    EXPECT_THAT(std::get<1>(found), testing::Pointwise(testing::FloatEq(), thresholds));
    EXPECT_EQ(std::get<2>(found), targets);
  }
}

TEST_P(Lcm, GivesTheSameMapThresholdAndTargets) {
  // One for each tuning of the kernels.
  const std::pair<Layout, std::vector<int>> cases[] = {{{35, 31, 1, 48}, {3, 5, 7, 9}},
                                                       {{48, 5, 4}, {3, 5, 7, 9}},
                                                       {{21, 67, 1, 23, 1}, {1, 7, 15}}};
  for (const auto& [layout, sizes] : cases) {
    for (const lcm::Method method : {lcm::Method::lcm, lcm::Method::mpcm}) {
      expect_same_findings(random_values<std::uint8_t>(layout.size(), 256), layout,
                           {method, sizes, 1});
      expect_same_findings(random_values<std::uint16_t>(layout.size(), 65536), layout,
                           {method, sizes, 1});
    }
  }
}

lcm::Parameters cfar_at(double k) {
  lcm::Parameters parameters;
  parameters.k = k;
  return parameters;
}

TEST_P(Lcm, CfarIsTheSameOnEveryPixelTypeAndAcrossTiles) {
  for (const Layout& layout : {Layout{13, 15, 2, 17, 1}, {263, 21}, {19, 133}}) {
    auto counts = random_values<std::uint16_t>(layout.size(), 200);
    std::fill_n(counts.begin(), counts.size() / 3, 90);  // a flat part
    for (std::size_t at = 5; at < counts.size(); at += 97) counts[at] = at % 2 == 0 ? 255 : 16383;
    std::vector<float> degrees(counts.size());
    std::transform(counts.begin(), counts.end(), degrees.begin(),
                   [](int count) { return count / 32.0F - 3; });
    degrees[layout.margin] = NAN;
    degrees.back() = -INFINITY;
    expect_same_findings(std::vector<std::uint8_t>(counts.begin(), counts.end()), layout,
                         cfar_at(0.25));
    expect_same_findings(counts, layout, cfar_at(0.25));
    expect_same_findings(degrees, layout, cfar_at(0.25));
  }
}

// On the GPU, one block groups a frame's marks, and leaves to the host what is too much for it.
TEST_P(Lcm, GroupsShapesThatForkWindAndCrowd) {
  const auto check = [](const Layout& layout, bool (*is_bright)(int x, int y)) {
    std::vector<std::uint8_t> pixels(layout.size());
    for (std::size_t at = 0; at < pixels.size(); ++at) {
      pixels[at] = is_bright(at % layout.width, at / layout.width) ? 200 : 0;
    }
    expect_same_findings(pixels, layout, {lcm::Method::lcm, {1}, 0});
  };
  check({96, 20}, [](int x, int y) { return x % 4 == 3 || y == 17; });
  check({64, 24}, [](int x, int y) { return std::abs(x - 31) + std::abs(y - 11) == 9 || x == 63; });
  check({12, 530}, [](int x, int y) { return x == 2 || x == 9 || y == 529; });
  check({130, 99}, [](int x, int y) { return x % 2 == 0 && y % 2 == 0; });
  check({40, 40}, [](int x, int y) { return x % 4 == 0 && y % 4 == 0; });
}

ON_CPU_AND_CUDA(Ndt);

ndt::Registration mapped(ndt::Neighbours neighbours, const Execution& execution, Memory memory) {
  Points points = yard(3001, 1);
  points[5] = {0, 0, 0, 1};
  points[70][1] = NAN;
  Placed<std::array<float, 4>> target(points, memory);
  ndt::Registration registration(yard_parameters(neighbours), execution);
  registration.set_target({target.data()->data(), points.size(), sizeof points[0], memory});
  target.read();  // waits until the map has been built from it
  return registration;
}

void expect_same_pose(const Pose& found, const Pose& expected) {
  EXPECT_LT((found.translation() - expected.translation()).norm(), 0.002);
  EXPECT_LT(Eigen::AngleAxisd(found.linear().transpose() * expected.linear()).angle(), 3.5e-4);
}

TEST_P(Ndt, GivesTheSameScoreAndDerivativesUnderEachRule) {
  for (const auto rule : {ndt::Neighbours::own, ndt::Neighbours::faces, ndt::Neighbours::radius}) {
    ndt::Registration reference = mapped(rule, kReference, Memory::host);
    ndt::Registration tested = mapped(rule, execution(64), memories().back());
    // Growing and shrinking, so that the number of blocks changes from one launch to the next.
    for (const std::size_t count : {2, 33, 257, 65, 129}) {
      Points source = yard(count, 2);
      source[0] = {0, 0, 0, 1};
      const ndt::Evaluation expected = reference.evaluate(view_points(source), Pose::Identity());
      const ndt::Evaluation found = tested.evaluate(view_points(source), Pose::Identity());
      EXPECT_NEAR(found.score, expected.score, 1e-3 * expected.score) << count << " points";
      EXPECT_TRUE(found.gradient.isApprox(expected.gradient, 1e-2));
      EXPECT_TRUE(found.hessian.isApprox(expected.hessian, 1e-2));
      EXPECT_EQ(found.matched_share, expected.matched_share);
      EXPECT_EQ(found.source_dropped, 1U);
      EXPECT_EQ(found.target_dropped, 2U);
    }
  }
}

TEST_P(Ndt, EndsOnTheSamePoseAloneAndInASearch) {
  const Points source = yard(701, 2, small_motion());
  const ndt::Result expected =
      mapped(ndt::Neighbours::faces, kReference, Memory::host).align(view_points(source));
  ASSERT_TRUE(expected.converged());
  ASSERT_LT((expected.pose.translation() - small_motion().translation()).norm(), 0.05);

  ndt::Registration tested = mapped(ndt::Neighbours::faces, execution(), Memory::host);
  const ndt::Result found = tested.align(view_points(source));
  EXPECT_TRUE(found.converged());
  expect_same_pose(found.pose, expected.pose);

  const Pose far_away(Eigen::Translation3d(500, 0, 0));
  expect_same_pose(tested.search(view_points(source), {far_away, Pose::Identity()}).pose,
                   expected.pose);
}

/// On `cuda`, more than 16 guesses get a block each, and from 512 on a smaller one.
TEST_P(Ndt, ALargeSearchScoresEachPointOnce) {
  ndt::Registration reference = mapped(ndt::Neighbours::faces, kReference, Memory::host);
  ndt::Registration tested = mapped(ndt::Neighbours::faces, execution(), Memory::host);
  reference.set_stopping(1, 1e-3);
  tested.set_stopping(1, 1e-3);
  for (const auto& [guesses, points] : {std::pair(17, 600), {512, 40}}) {
    Points source = yard(points, 2, small_motion());
    source[0] = {0, 0, 0, 1};
    source[1] = {NAN, 0, 0, 1};
    std::vector<ndt::Hypothesis> ends;
    const ndt::Result best =
        tested.search(view_points(source), std::vector(guesses, small_motion()), &ends);
    const double expected = reference.evaluate(view_points(source), ends.back().pose).score;
    EXPECT_NEAR(ends.back().score, expected, 1e-4 * expected) << points << " points";
    EXPECT_EQ(ends.front().score, ends.back().score);
    EXPECT_EQ(best.source_dropped, 2U);
  }
}

}  // namespace
}  // namespace voxpix::test
