#include "cuda/lcm/kernels.hpp"

#include "cuda/launch.hpp"
#include "cuda/lcm/map_kernel.cuh"
#include "cuda/lcm/threshold_kernel.cuh"

namespace voxpix::lcm::detail {
namespace {

// kRun is the pixels that a thread takes along a row. A longer run shares more cell sums, and a
// shorter one gives more threads. The launch bounds set the registers that a thread may have.
struct Throughput {
  static constexpr int kRun = 16;
  static constexpr bool kAllSizes = true;  // which lets LCM do without branches between them
  static constexpr int kSmallestCell = 3;
  static constexpr int kLargestCell = 9;
  static constexpr int kBlock = 256;
  static constexpr int kMaxBlock = 512;
  static constexpr int kBlocksAnSm = 1;
};

struct Latency : Throughput {
  static constexpr int kRun = kMinRun;
  static constexpr int kBlock = 128;
};

struct General : Throughput {
  static constexpr int kRun = kMinRun;
  static constexpr bool kAllSizes = false;
  static constexpr int kSmallestCell = 1;
  static constexpr int kLargestCell = lcm::kLargestCell;
};

template <class Pixel, class Constants>
Kernels<Pixel> kernels_with(Method method) {
  return {method == Method::lcm ? map_kernel<Pixel, Method::lcm, Constants>
                                : map_kernel<Pixel, Method::mpcm, Constants>,
          threshold_kernel<Constants::kRun>,
          Tile<Pixel, Constants::kLargestCell>::bytes,
          Lanes<Pixel>::kCount * kBandRows,
          Constants::kRun,
          Constants::kMaxBlock,
          Constants::kBlock};
}

}  // namespace

template <class Pixel>
Kernels<Pixel> Kernels<Pixel>::of(Method method, Tuning tuning) {
  if (tuning == Tuning::throughput) return kernels_with<Pixel, Throughput>(method);
  if (tuning == Tuning::latency) return kernels_with<Pixel, Latency>(method);
  return kernels_with<Pixel, General>(method);
}

template struct Kernels<std::uint8_t>;
template struct Kernels<std::uint16_t>;

}  // namespace voxpix::lcm::detail
