#include <algorithm>
#include <string>

#include "cuda/launch.hpp"
#include "cuda/lcm/engine.hpp"
#include "cuda/lcm/kernels.hpp"
#include "engines.hpp"

namespace voxpix::lcm::detail {
namespace {

using voxpix::detail::ImageSize;

constexpr unsigned kTunedSizes = 1 << 3 | 1 << 5 | 1 << 7 | 1 << 9;
constexpr int kStaticSharedBytes = 1024;

/// LCM and MPCM.
class ContrastEngine final : public CudaEngine<BandedMap> {
 public:
  ContrastEngine(const Parameters& parameters, const Execution& execution)
      : CudaEngine(execution),
        method_(parameters.method),
        sizes_(parameters),
        k_(k_of(parameters)),
        block_(execution.block) {
    const auto call = queue_.begin_call();
    shared_limit_ = device::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticSharedBytes;
    threads_on_multiprocessor_ = device::attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  }

  std::size_t shared_bytes() const override { return shared_bytes_; }

 private:
  void launch(const Frames& any, const Marks& marks) override {
    visit_integers(any, [&](auto frames) {
      const auto kernels = fit(choose(frames));
      launch_map(kernels, frames);
      launch_threshold(kernels.threshold, marks);
    });
  }

  void reserve_stages(const ImageSize& size) override {
    reserve_map(size);
    if (size.memory == Memory::host) frames_.reserve<std::uint16_t>(size);
  }

  template <class Pixel>
  Kernels<Pixel> choose(const ImageView<const Pixel>& frames) const {
    if (sizes_.members != kTunedSizes) return Kernels<Pixel>::of(method_, Tuning::general);
    const auto throughput = Kernels<Pixel>::of(method_, Tuning::throughput);
    const dim3 grid = throughput.grid(frames);
    const bool fills_gpu = 1.0 * grid.x * grid.y * grid.z >= queue_.multiprocessors();
    return frames.frames >= 4 || fills_gpu ? throughput
                                           : Kernels<Pixel>::of(method_, Tuning::latency);
  }

  /// Settles the block size: the caller's, or the tuned one as far as shared memory allows.
  template <class Pixel>
  Kernels<Pixel> fit(Kernels<Pixel> kernels) const {
    kernels.block = std::min(block_ != 0 ? block_ : kernels.block, kernels.max_block);
    while (kernels.shared_bytes() > shared_limit_) kernels.block /= 2;
    if (kernels.block < block_) {
      throw Unavailable("lcm takes at most " + std::to_string(kernels.block) +
                        " threads a block on this GPU, not " + std::to_string(block_));
    }
    return kernels;
  }

  /// For every tuning, so that a change of tuning allocates nothing.
  BandedMap reserve_map(const ImageSize& size) {
    BandedMap map{nullptr, nullptr, nullptr, size.width, size.height, 0, 0};
    const std::size_t pixels = map.band_start(size.frames, 0);
    // The padding makes a small frame's map grow in large steps.
    const std::size_t roomy = voxpix::detail::with_headroom(
        std::size_t{1} * (size.width + 31) * (size.height + kBandRows - 1) * size.frames);
    map.values = values_.reserve(pixels, roomy);
    map.peaks = peaks_.reserve(pixels / kMinRun, roomy / kMinRun);
    map.tiles = tiles_.reserve(pixels / kMinTilePixels, roomy / kMinTilePixels);
    return map;
  }

  template <class Pixel>
  void launch_map(const Kernels<Pixel>& kernels, ImageView<const Pixel> given) {
    const auto frames = frames_.on_device(given);
    const dim3 grid = kernels.grid(frames);
    map_ = reserve_map(voxpix::detail::size_of(frames));
    map_.run = kernels.run;
    map_.tiles_a_frame = static_cast<int>(grid.x * grid.y);
    if (const auto* kernel = reinterpret_cast<const void*>(kernels.map); kernel != prepared_) {
      // The limit belongs to the whole process, so every object sets the same one.
      VOXPIX_CUDA_CHECK(
          cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_limit_));
      prepared_ = kernel;
    }
    shared_bytes_ = kernels.shared_bytes();
    device::Launch(grid, kernels.block, queue_.stream(), shared_bytes_)
        .early_if(queue_.starts_early() && given.memory == Memory::host)
        .run("map_kernel", kernels.map, frames, sizes_, map_);
  }

  /// No more blocks than run at once, since each repeats its frame's sum.
  void launch_threshold(void (*kernel)(BandedMap, double, Marks), const Marks& marks) {
    const int words = marks.bits.width * marks.bits.height;
    const int threads_a_frame =
        queue_.multiprocessors() * threads_on_multiprocessor_ / marks.bits.frames;
    const int block = map_.tiles_a_frame > 256 || words > threads_a_frame ? 1024 : 256;
    const int blocks =
        std::max(1, std::min(voxpix::detail::divide_up(words, block), threads_a_frame / block));
    device::Launch(dim3(blocks, marks.bits.frames), block, queue_.stream())
        .early_if(queue_.starts_early())
        .run("threshold_kernel", kernel, map_, k_, marks);
  }

  Method method_;
  CellSizes sizes_;
  double k_;
  int block_;
  std::size_t shared_limit_ = 0;
  int threads_on_multiprocessor_ = 0;
  const void* prepared_ = nullptr;
  std::size_t shared_bytes_ = 0;

  device::Scratch<float> values_{queue_};
  device::Scratch<float> peaks_{queue_};
  device::Scratch<Moments> tiles_{queue_};
};

}  // namespace

std::unique_ptr<Engine> make_cuda(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<ContrastEngine>(parameters, execution);
}

}  // namespace voxpix::lcm::detail
