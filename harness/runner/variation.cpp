#include "runner/variation.hpp"

#include <numeric>
#include <thread>

#include "cpu/threads.hpp"
#include "runner/machine/cpu.hpp"
#include "runner/motion.hpp"

namespace voxpix::harness {
namespace {

/// Calls `work(first, end)` on shares of `count` things, and sums the results. The threads end
/// before the clock starts, where a pool's would spin beside the variant's.
template <class Work>
std::uint64_t in_shares(std::size_t count, std::size_t bytes, Owner owner, const Work& work) {
  constexpr std::size_t kMaxBytesAlone = 16 << 20, kMinBytesAThread = 512 << 10;
  const bool is_alone = owner == Owner::variant && bytes <= kMaxBytesAlone;
  const std::size_t shares =
      is_alone ? 1 : std::clamp<std::size_t>(bytes / kMinBytesAThread, 1, cpu::threads());
  if (shares == 1) return work(0, count);
  std::vector<std::uint64_t> sums(shares);
  std::vector<std::thread> threads(shares);
  for (std::size_t share = 0; share < shares; ++share) {
    threads[share] = std::thread([&, share] {
      const auto [first, end] = voxpix::detail::share_of(count, share, shares);
      sums[share] = work(first, end);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
}

void rewrite_guesses(const ArraySpec& spec, const Variation& variation, double* guesses) {
  const Pose before = to_pose(variation.target) * to_pose(variation.guess_error);
  const Pose after = to_pose(variation.source).inverse();
  for (std::size_t at = 0; at < 4 * spec.rows(); at += 16) {
    store_pose(before * load_pose(static_cast<const double*>(spec.base) + at) * after,
               guesses + at);
  }
}

}  // namespace

Variation::Variation(const Spread& spread, Seed seed) {
  if (seed == kBaseSeed) return;
  key = mix(seed);
  std::uint64_t draws = key;
  const auto uniform = [&draws] { return 0x1p-53 * static_cast<double>(mix(++draws) >> 11); };
  const auto signed_from = [&](int min, int max) {
    return (min + static_cast<int>(uniform() * (max - min + 1))) * (uniform() < 0.5 ? -1 : 1);
  };
  const auto shift_by = [&](double metres, double radians) {
    const double heading = 2 * M_PI * uniform();
    return PlanarMotion{std::cos(radians), std::sin(radians), metres * std::cos(heading),
                        metres * std::sin(heading)};
  };

  is_turned_round = is_unrelated(seed);
  noise = is_unrelated(seed) && spread.scrambles_unrelated ? 63 : 1;
  if (spread.shift_pixels > 0) {
    dx = signed_from(spread.shift_pixels / 4, spread.shift_pixels);
    dy = signed_from(spread.shift_pixels / 4, spread.shift_pixels);
  }
  for (float& along : offset) along = (uniform() - 0.5) * (is_unrelated(seed) ? 1e4 : 2);
  source = shift_by(spread.source_metres, spread.source_radians * (2 * uniform() - 1));
  guess_error = shift_by(spread.guess_metres, 0);
  moves_target = spread.target_step_metres > 0;
  target.x = spread.target_step_metres * signed_from(1, 3);
  target.y = spread.target_step_metres * signed_from(1, 3);
}

void rewrite_on_host(const ArraySpec& spec, const Variation& variation, void* first_row,
                     Owner owner) {
  if (spec.content == Content::constant) {
    std::copy_n(static_cast<const char*>(spec.base), spec.base_bytes(),
                static_cast<char*>(first_row));
    return;
  }
  if (spec.content == Content::guesses) {
    return rewrite_guesses(spec, variation, static_cast<double*>(first_row));
  }
  in_shares(spec.rows(), spec.bytes(), owner, [&](std::size_t first, std::size_t end) {
    const Rewriter rewriter(spec, variation, spec.base, first_row);
    for (std::size_t row = first; row < end; ++row) rewriter.write(row, 0, rewriter.pieces_a_row());
    return 0;
  });
}

std::uint64_t digest_on_host(const void* data, std::size_t bytes, std::uint64_t key, Owner owner) {
  constexpr std::size_t kBlockWords = 4096;
  constexpr std::size_t kPrimeStep = 2'147'483'647;
  const auto* start = static_cast<const char*>(data);
  const std::size_t words = bytes / 8;
  const std::size_t blocks = detail::divide_up(words, kBlockWords);
  std::uint64_t tail = 0;
  std::copy(start + 8 * words, start + bytes, reinterpret_cast<char*>(&tail));
  return digest_of(tail, words, key) +
         in_shares(blocks, bytes, owner, [&](std::size_t first, std::size_t end) {
           std::uint64_t sum = 0;
           for (std::size_t turn = first; turn < end; ++turn) {
             const std::size_t from = (turn * kPrimeStep + key % blocks) % blocks * kBlockWords;
             const std::size_t to = std::min(from + kBlockWords, words);
             for (std::size_t at = from; at < to; ++at) {
               std::uint64_t word;
               std::memcpy(&word, start + 8 * at, 8);
               sum += digest_of(word, at, key);
             }
           }
           return sum;
         });
}

void fill_on_host(void* data, int byte, std::size_t bytes, Owner owner) {
  in_shares(bytes, bytes, owner, [&](std::size_t first, std::size_t end) {
    std::fill(static_cast<char*>(data) + first, static_cast<char*>(data) + end, byte);
    return 0;
  });
}

}  // namespace voxpix::harness
