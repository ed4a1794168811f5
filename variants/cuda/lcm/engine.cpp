#include <algorithm>
#include <string>

#include "cuda/image.hpp"
#include "cuda/launch.hpp"
#include "cuda/lcm/kernels.hpp"
#include "engines.hpp"

namespace voxpix::lcm::detail {
namespace {

using voxpix::detail::ImageSize;

constexpr unsigned kTunedSizes = 1 << 3 | 1 << 5 | 1 << 7 | 1 << 9;
constexpr int kStaticSharedBytes = 1024;

class CudaEngine final : public Engine {
 public:
  CudaEngine(const Parameters& parameters, const Execution& execution)
      : method_(parameters.method),
        sizes_(parameters),
        k_(k_of(parameters)),
        block_(execution.block),
        queue_(execution) {
    const auto call = queue_.begin_call();
    shared_limit_ = device::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticSharedBytes;
    threads_on_multiprocessor_ = device::attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  }

  void mark(ImageView<const std::uint8_t> frames, const Marks& marks) override {
    run(frames, marks);
  }
  void mark(ImageView<const std::uint16_t> frames, const Marks& marks) override {
    run(frames, marks);
  }

  void measure_peaks(std::vector<Span>& spans) override {
    const auto call = queue_.begin_call();
    std::copy(spans.begin(), spans.end(), spans_.reserve(spans.size()));
    detail::measure_peaks(map_, spans_.data(), spans.size(), queue_.stream());
    queue_.wait();
    std::copy_n(spans_.data(), spans.size(), spans.begin());
  }

  void copy_map(ImageView<float> map) override {
    const auto call = queue_.begin_call();
    if (map.memory == Memory::device) return unband(map_, map, queue_.stream());
    queue_.refuse_capture("copying the map to host memory");
    const ImageView<float> rows = rows_.output(map);
    unband(map_, rows, queue_.stream());
    device::copy_image(map, rows, queue_.stream());
    queue_.wait();
  }

  void reserve(const ImageSize& size) override {
    const auto call = queue_.begin_call(device::Queue::Sizing::exact);
    reserve_map(size);
    reserve_host_marks(size);
    if (size.memory == Memory::host) {
      frames_.reserve<std::uint16_t>(size.width, size.height, size.frames);
    }
  }

  void set_stream(Stream stream) override { queue_.set_stream(stream); }
  std::size_t shared_bytes() const override { return shared_bytes_; }

 private:
  template <class Pixel>
  void run(ImageView<const Pixel> frames, const Marks& marks) {
    const auto call = queue_.begin_call();
    const bool marks_on_host = marks.bits.memory == Memory::host;
    const bool uses_host = marks_on_host || frames.memory == Memory::host;
    if (uses_host) queue_.refuse_capture("`detect`, or `mark` with a view in host memory,");
    const Kernels<Pixel> kernels = fit(choose(frames));
    const Marks resident =
        marks_on_host ? reserve_host_marks(voxpix::detail::size_of(frames)) : marks;
    launch_map(kernels, frames_.input(frames, queue_.stream()));
    launch_threshold(kernels.threshold, resident);
    if (marks_on_host) device::copy_image(marks.bits, resident.bits, queue_.stream());
    if (uses_host) queue_.wait();
    if (marks_on_host) std::copy_n(resident.thresholds, frames.frames, marks.thresholds);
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

  Marks reserve_host_marks(const ImageSize& size) {
    spans_.reserve(expected_spans(size));
    return {bits_.reserve<std::uint32_t>(words_a_row(size.width), size.height, size.frames),
            thresholds_.reserve(size.frames)};
  }

  template <class Pixel>
  void launch_map(const Kernels<Pixel>& kernels, ImageView<const Pixel> frames) {
    const dim3 grid = kernels.grid(frames);
    map_ = reserve_map(voxpix::detail::size_of(frames));
    map_.run = kernels.run;
    map_.tiles_a_frame = static_cast<int>(grid.x * grid.y);
    if (const auto* kernel = reinterpret_cast<const void*>(kernels.map); kernel != prepared_) {
      // The limit belongs to the whole process, so every object sets the same one.
      VOXPIX_CUDA_CHECK(
          cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_limit_));
      starts_early_ = device::can_start_early(kernels.map);
      prepared_ = kernel;
    }
    shared_bytes_ = kernels.shared_bytes();
    device::Launch(grid, kernels.block, queue_.stream(), shared_bytes_)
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
        .early_if(starts_early_)
        .run("threshold_kernel", kernel, map_, k_, marks);
  }

  Method method_;
  CellSizes sizes_;
  double k_;
  int block_;
  device::Queue queue_;
  std::size_t shared_limit_ = 0;
  int threads_on_multiprocessor_ = 0;
  const void* prepared_ = nullptr;
  bool starts_early_ = false;
  std::size_t shared_bytes_ = 0;

  BandedMap map_{};
  device::Scratch<float> values_{queue_};
  device::Scratch<float> peaks_{queue_};
  device::Scratch<Moments> tiles_{queue_};
  device::ImageBuffer frames_{queue_};
  device::ImageBuffer bits_{queue_};
  device::ImageBuffer rows_{queue_};
  // Kernels use these in place, which saves a copy each way.
  device::PinnedScratch<float> thresholds_{queue_};
  device::PinnedScratch<Span> spans_{queue_};
};

}  // namespace

std::unique_ptr<Engine> make_cuda(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<CudaEngine>(parameters, execution);
}

}  // namespace voxpix::lcm::detail
