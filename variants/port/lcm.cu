#include <algorithm>
#include <numeric>
#include <vector>

#include "build_config.hpp"
#include "cuda/image.hpp"
#include "cuda/launch.hpp"
#include "device/runtime.hpp"
#include "engines.hpp"
#include "port/lcm_kernels.cuh"
#include "port/toolkit.hpp"

namespace voxpix::lcm::detail::plain {
namespace {

using voxpix::detail::divide_up;

/// A batch is one tall image to the toolkit.
template <class Pixel>
ImageView<Pixel> view_of(port::Array2D& array, int width, int height, int frames) {
  return {static_cast<Pixel*>(array.data()),
          width,
          height,
          array.pitch(),
          Memory::device,
          frames,
          array.pitch() * height};
}

template <class Pixel>
ImageView<Pixel> resize(port::Array2D& array, int width, int height, int frames) {
  array.resize(height * frames, width * sizeof(Pixel));
  return view_of<Pixel>(array, width, height, frames);
}

template <class Pixel>
void require_stacked(const ImageView<Pixel>& view) {
  if (view.frames > 1 && view.frame_stride != view.height * view.pitch) {
    throw Unavailable("the port takes only batches with no gap between the frames");
  }
}

class PortEngine final : public Engine {
 public:
  PortEngine(const port::Toolkit& toolkit, const Parameters& parameters, const Execution& execution)
      : toolkit_(toolkit),
        parameters_(parameters),
        threads_(execution.block != 0 ? execution.block : 256) {}

  void mark(const Frames& frames, const Marks& marks) override {
    visit_integers(frames, [&](auto view) { run(view, marks); });
  }

  void measure_peaks(std::vector<Span>& spans) override {
    const int count = static_cast<int>(spans.size());
    spans_->upload(spans.data(), count * sizeof(Span));
    device::Launch(divide_up(count, threads_), threads_, nullptr)
        .run("peaks_kernel", peaks_kernel, map_view_, spans_->as<Span>(), count);
    spans_->download(spans.data());
  }

  void copy_map(ImageView<float> map) override {
    if (map.memory == Memory::device) return device::copy_image(map, map_view_, nullptr);
    require_stacked(map);
    map_->download(map.data, map.pitch);
  }

 private:
  template <class Pixel>
  void run(ImageView<const Pixel> frames, const Marks& marks) {
    if (frames.memory == Memory::host) {
      require_stacked(frames);
      frames_->upload(frames.data, frames.pitch, frames.height * frames.frames, frames.row_bytes());
      frames = view_of<const Pixel>(*frames_, frames.width, frames.height, frames.frames);
    }
    compute_map(frames);
    compute_thresholds();
    write_marks(marks);
  }

  dim3 block() const { return dim3(32, threads_ / 32); }

  template <class Pixel>
  dim3 grid(const ImageView<Pixel>& view) const {
    return dim3(divide_up(view.width, 32), divide_up(view.height, threads_ / 32), view.frames);
  }

  template <class Pixel>
  void compute_map(ImageView<const Pixel> frames) {
    map_view_ = resize<float>(*map_, frames.width, frames.height, frames.frames);
    const int margins = 2 * CellSizes(parameters_).largest;
    const auto room =
        resize<Cell>(*cells_, frames.width + margins, frames.height + margins, frames.frames);
    bool first = true;
    for (const int size : parameters_.cell_sizes) {
      const auto cells = room.region(0, 0, frames.width + 2 * size, frames.height + 2 * size);
      device::Launch(grid(cells), block(), nullptr)
          .run("cells_kernel", cells_kernel<Pixel>, frames, size, cells);
      device::Launch(grid(frames), block(), nullptr)
          .run("contrast_kernel", contrast_kernel, cells, size, parameters_.method, first,
               map_view_);
      first = false;
    }
  }

  void compute_thresholds() {
    const int height = map_view_.height;
    host_moments_.resize(height * map_view_.frames);
    moments_->resize(host_moments_.size() * sizeof(Moments));
    device::Launch(dim3(1, height, map_view_.frames), threads_, nullptr)
        .run("row_moments_kernel", row_moments_kernel, map_view_, moments_->as<Moments>());
    moments_->download(host_moments_.data());
    host_thresholds_.clear();
    for (auto rows = host_moments_.begin(); rows != host_moments_.end(); rows += height) {
      host_thresholds_.push_back(threshold_of(std::accumulate(rows, rows + height, Moments{}),
                                              1.0 * map_view_.width * height, k_of(parameters_)));
    }
  }

  void write_marks(const Marks& marks) {
    const bool to_host = marks.bits.memory == Memory::host;
    const std::size_t threshold_bytes = host_thresholds_.size() * sizeof(float);
    Marks on_device = marks;
    if (to_host) {
      require_stacked(marks.bits);
      thresholds_->upload(host_thresholds_.data(), threshold_bytes);
      on_device = {
          resize<std::uint32_t>(*bits_, marks.bits.width, marks.bits.height, marks.bits.frames),
          thresholds_->as<float>()};
      std::copy(host_thresholds_.begin(), host_thresholds_.end(), marks.thresholds);
    } else {
      device::copy(marks.thresholds, host_thresholds_.data(), threshold_bytes, nullptr);
    }
    device::Launch(grid(map_view_), block(), nullptr)
        .run("mark_kernel", mark_kernel, map_view_, on_device);
    if (to_host) {
      bits_->download(marks.bits.data, marks.bits.pitch);
    } else {
      device::synchronize(nullptr);
    }
  }

  const port::Toolkit& toolkit_;
  Parameters parameters_;
  int threads_;
  std::unique_ptr<port::Array2D> frames_ = toolkit_.make_array_2d();
  std::unique_ptr<port::Array2D> cells_ = toolkit_.make_array_2d();
  std::unique_ptr<port::Array2D> map_ = toolkit_.make_array_2d();
  std::unique_ptr<port::Array2D> bits_ = toolkit_.make_array_2d();
  std::unique_ptr<port::Array> moments_ = toolkit_.make_array();
  std::unique_ptr<port::Array> thresholds_ = toolkit_.make_array();
  std::unique_ptr<port::Array> spans_ = toolkit_.make_array();
  ImageView<float> map_view_;
  std::vector<Moments> host_moments_;
  std::vector<float> host_thresholds_;
};

}  // namespace
}  // namespace voxpix::lcm::detail::plain

namespace voxpix::lcm::detail {

std::unique_ptr<Engine> make_thrust(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<plain::PortEngine>(port::kThrust, parameters, execution);
}

#if VOXPIX_HAVE_PCL_GPU
std::unique_ptr<Engine> make_pcl_gpu(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<plain::PortEngine>(port::kPclGpu, parameters, execution);
}
#endif

}  // namespace voxpix::lcm::detail
