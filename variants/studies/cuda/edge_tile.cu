#include "cuda/edge/engine.hpp"
#include "cuda/launch.hpp"
#include "cuda/warp.cuh"
#include "edge/gradient.hpp"
#include "studies/studies.hpp"

// The textbook fused kernel: a block loads a tile and its halo into shared memory, computes its
// gradients there, and suppresses.
namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;

constexpr int kTileWidth = kWordWidth;
constexpr int kTileHeight = 32;

template <class T, int kHalo>
struct Tile {
  static constexpr int kWidth = kTileWidth + 2 * kHalo;
  static constexpr int kSize = kWidth * (kTileHeight + 2 * kHalo);

  __device__ T& operator()(int x, int y) { return values[(y + kHalo) * kWidth + x + kHalo]; }

  /// Sets each value to `compute(x, y)`, with the whole block.
  template <class Compute>
  __device__ void fill(Compute compute) {
    for (int at = threadIdx.x; at < kSize; at += blockDim.x) {
      values[at] = compute(at % kWidth - kHalo, at / kWidth - kHalo);
    }
    __syncthreads();
  }

  T values[kSize];
};

/// A warp's 32 pixels are half a word.
__device__ void write_half_word(EdgeWord& word, int half, bool survives, bool is_edge) {
  const unsigned survivors = __ballot_sync(kAllLanes, survives);
  const unsigned edges = __ballot_sync(kAllLanes, is_edge);
  if (lane_index() != 0) return;
  reinterpret_cast<unsigned*>(&word.survivors)[half] = survivors;
  reinterpret_cast<unsigned*>(&word.edges)[half] = edges;
}

template <class Pixel>
__global__ void __launch_bounds__(1024)
    edge_tiles(ImageView<const Pixel> frames, ImageView<std::uint8_t> edges, Thresholds thresholds,
               Hysteresis hysteresis, unsigned across, unsigned down) {
  __shared__ Tile<Pixel, 2> pixels;
  __shared__ Tile<Magnitude<Pixel>, 1> magnitudes;
  __shared__ Tile<Direction, 1> directions;
  const int column = blockIdx.x % across;
  const int left = column * kTileWidth;
  const int top = blockIdx.x / across % down * kTileHeight;
  const int frame = blockIdx.x / across / down;
  const auto image = frames.frame(frame);
  const auto inside = [&](int x, int y) {
    return left + x >= 0 && left + x < image.width && top + y >= 0 && top + y < image.height;
  };
  if (hysteresis.words != nullptr && blockIdx.x == 0) *hysteresis.unfinished = 0;

  pixels.fill([&](int x, int y) { return nearest_pixel(image, left + x, top + y); });
  magnitudes.fill([&](int x, int y) {
    const auto gradient = sobel<Pixel>([&](int dx, int dy) { return pixels(x + dx, y + dy); });
    directions(x, y) = gradient.direction();
    return inside(x, y) ? gradient.magnitude(thresholds.norm) : 0;
  });

  const auto low = static_cast<Magnitude<Pixel>>(thresholds.low);
  const auto high = static_cast<Magnitude<Pixel>>(thresholds.high);
  const int x = threadIdx.x % kTileWidth;
  const int rows = min(kTileHeight, image.height - top);
  for (int y = threadIdx.x / kTileWidth; y < rows; y += blockDim.x / kTileWidth) {
    const auto around = [&](int dx, int dy) { return magnitudes(x + dx, y + dy); };
    const bool survives = magnitudes(x, y) > low && is_maximum(directions(x, y), around);
    const bool is_edge = survives && magnitudes(x, y) > high;
    if (hysteresis.words == nullptr) {
      if (inside(x, y)) edges.row(top + y, frame)[left + x] = is_edge ? kEdge : 0;
      continue;
    }
    EdgeWord& word = hysteresis.words[hysteresis.index(column, top + y, frame)];
    write_half_word(word, x / kWarpSize, survives, is_edge);
  }
}

template <class Pixel>
void launch_tiles(const Job<Pixel>& job, const Thresholds& thresholds, const Hysteresis& hysteresis,
                  const KernelSettings& settings) {
  const unsigned across = divide_up(job.image.width, kTileWidth);
  const unsigned down = divide_up(job.image.height, kTileHeight);
  device::Launch(across * down * job.image.frames, settings.block_or(kPlainBlock), settings.stream)
      .run("edge_tiles", edge_tiles<Pixel>, job.image, job.edges, thresholds, hysteresis, across,
           down);
}

void suppress_in_tiles(const AnyJob& job, const Thresholds& thresholds,
                       const Hysteresis& hysteresis, const KernelSettings& settings) {
  if (const auto* bytes = std::get_if<Job<std::uint8_t>>(&job)) {
    launch_tiles(*bytes, thresholds, hysteresis, settings);
  } else {
    launch_tiles(std::get<Job<std::uint16_t>>(job), thresholds, hysteresis, settings);
  }
}

}  // namespace

std::unique_ptr<Engine> make_cuda_tile(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<CudaEngine>(parameters, execution, suppress_in_tiles);
}

}  // namespace voxpix::edge::detail
