#include <filesystem>
#include <fstream>
#include <set>

#include <gtest/gtest.h>

#include "runner/machine/cpu.hpp"
#include "support/runs.hpp"
#include "support/skips.hpp"

namespace voxpix::harness {
namespace {

TEST(Digest, DependsOnEveryByteAndItsPlace) {
  std::string bytes(70'003, 'a');
  const auto digest = [&] { return digest_on_host(bytes.data(), bytes.size(), 7); };
  const std::uint64_t plain = digest();
  std::set<std::uint64_t> digests = {plain, digest_on_host(bytes.data(), bytes.size(), 8)};
  for (const std::size_t at : {0, 8, 32'768, 69'999, 70'002}) {
    bytes[at] = 'b';
    digests.insert(digest());
    bytes[at] = 'a';
  }
  EXPECT_EQ(digests.size(), 7);
}

TEST(Variation, ShiftsAPictureAndFlipsOnlyLowestBits) {
  constexpr int kWidth = 45, kHeight = 40;
  std::vector<std::uint16_t> base(kWidth * kHeight), fresh(base.size());
  for (std::size_t at = 0; at < base.size(); ++at) base[at] = 2 * at;
  const Variation variation({16}, 2);
  rewrite_on_host(ArraySpec::of(Content::pixels, {kHeight, kWidth}, base.data()), variation,
                  fresh.data());
  int flipped = 0;
  for (int at = 0; at < kWidth * kHeight; ++at) {
    const int x = std::clamp(at % kWidth - variation.dx, 0, kWidth - 1);
    const int y = std::clamp(at / kWidth - variation.dy, 0, kHeight - 1);
    ASSERT_EQ(fresh[at] / 2, y * kWidth + x);
    flipped += fresh[at] % 2;
  }
  EXPECT_NEAR(flipped, 900, 100);
  EXPECT_GE(std::abs(variation.dx), 4);
}

template <class Pixel>
void expect_turned_round(Seed seed) {
  constexpr int kWidth = 45, kHeight = 3;
  std::vector<Pixel> base(kWidth * kHeight), fresh(base.size());
  for (std::size_t at = 0; at < base.size(); ++at) base[at] = 2 * at;
  const Variation variation({16}, seed);
  ASSERT_TRUE(variation.is_turned_round);
  rewrite_on_host(ArraySpec::of(Content::pixels, {kHeight, kWidth}, base.data()), variation,
                  fresh.data());
  for (int at = 0; at < kWidth * kHeight; ++at) {
    const int x = std::clamp(kWidth - 1 - at % kWidth - variation.dx, 0, kWidth - 1);
    const int y = std::clamp(kHeight - 1 - at / kWidth - variation.dy, 0, kHeight - 1);
    ASSERT_EQ(fresh[at] / 2, base[y * kWidth + x] / 2) << "at " << at;
  }
}

TEST(Variation, TurnsAnUnrelatedPictureRound) {
  for (Seed seed = 3; seed < 20; seed += 2) {
    expect_turned_round<std::uint8_t>(seed);
    expect_turned_round<std::uint16_t>(seed);
  }
}

/// The judge makes each input again on the host, so the device must make the very same.
TEST(Variation, IsTheSameOnTheDevice) {
  SKIP_WITHOUT_GPU();
  for (const Problem& problem : problems()) {
    for (const Settings& settings : problem.corner_cases) {
      const auto workload = problem.load(problem.with_defaults(settings));
      Task task = workload->task(problem.variants[0], Placement::resident);
      TaskArrays on_host(task), on_device(task, Owner::variant, true);
      for (const Seed seed : {0, 2, 3}) {
        on_host.prepare(seed);
        on_device.prepare(seed);
        for (std::size_t index = 0; index < task.arrays.size(); ++index) {
          const ArraySpec& spec = task.arrays[index];
          std::string bytes(spec.bytes() - spec.margin, 0);
          device::copy(bytes.data(), on_device.first_row<char>(index), bytes.size(), nullptr);
          device::synchronize(nullptr);
          EXPECT_TRUE(std::equal(bytes.begin(), bytes.end(), on_host.first_row<char>(index)))
              << problem.name << " " << index << " " << seed;
        }
        EXPECT_EQ(on_device.examine(false).digest, on_host.examine(false).digest);
      }
    }
  }
}

TEST(Quota, IsTheTightestOfAGroupAndItsParents) {
  const std::filesystem::path root = testing::TempDir() + "quota-" + std::to_string(getpid());
  std::filesystem::create_directories(root / "job/step");
  std::ofstream(root / "groups") << "0::/job/step\n";
  std::ofstream(root / "job/step/cpu.max") << "max 100000\n";
  EXPECT_EQ(cpu::quota(root, root / "groups"), std::nullopt);
  std::ofstream(root / "job/cpu.max") << "150000 100000\n";
  EXPECT_EQ(cpu::quota(root, root / "groups"), 1.5);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace voxpix::harness
