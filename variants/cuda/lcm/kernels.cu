#include "cuda/lcm/kernels.hpp"

#include "cuda/launch.hpp"
#include "cuda/lcm/map_kernel.cuh"
#include "cuda/lcm/threshold_kernel.cuh"

namespace voxpix::lcm::detail {
namespace {

using voxpix::detail::divide_up;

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

/// One thread a span.
__global__ void peaks_kernel(BandedMap map, Span* spans, std::size_t count) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= count) return;
  const Span span = spans[index];
  float peak = -FLT_MAX;
  for (int x = span.begin; x < span.end; ++x) peak = fmaxf(peak, *map.value(span.frame, span.y, x));
  spans[index].peak = peak;
}

/// One thread a pixel.
__global__ void unband_kernel(BandedMap map, ImageView<float> rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < map.width && y < map.height) rows.row(y, blockIdx.z)[x] = *map.value(blockIdx.z, y, x);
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

void measure_peaks(const BandedMap& map, Span* spans, std::size_t count, Stream stream) {
  constexpr std::size_t kBlock = 128;
  device::Launch(divide_up(count, kBlock), kBlock, stream)
      .run("peaks_kernel", peaks_kernel, map, spans, count);
}

void unband(const BandedMap& map, ImageView<float> rows, Stream stream) {
  const dim3 grid(divide_up(rows.width, 32), divide_up(rows.height, 8), rows.frames);
  device::Launch(grid, dim3(32, 8), stream).run("unband_kernel", unband_kernel, map, rows);
}

}  // namespace voxpix::lcm::detail
