#include "build_config.hpp"
#include "cuda/edge/kernels.hpp"
#include "engines.hpp"
#include "port/edge_kernels.cuh"
#include "port/toolkit.hpp"

namespace voxpix::edge::detail {
namespace {

/// One of the toolkit's 2D arrays, seen as a frame.
class Plane {
 public:
  explicit Plane(const port::Toolkit& toolkit) : array_(toolkit.make_array_2d()) {}

  template <class T>
  ImageView<T> resize(int width, int height) {
    array_->resize(height, width * sizeof(T));
    return {static_cast<T*>(array_->data()), width, height, array_->pitch(), Memory::device};
  }

  /// A frame of `view` where it is on the device or absent, and else room for it there.
  template <class T>
  ImageView<T> stand_in(ImageView<T> view, int frame) {
    if (view.data == nullptr) return {};
    return view.memory == Memory::device ? view.frame(frame) : resize<T>(view.width, view.height);
  }

  template <class T>
  ImageView<const T> upload(ImageView<const T> view, int frame) {
    if (view.memory == Memory::device) return view.frame(frame);
    array_->upload(view.row(0, frame), view.pitch, view.height, view.row_bytes());
    return {static_cast<T*>(array_->data()), view.width, view.height, array_->pitch()};
  }

  template <class T>
  void download(ImageView<T> view, int frame) const {
    if (view.data == nullptr || view.memory == Memory::device) return;
    array_->download(view.row(0, frame), view.pitch);
  }

 private:
  std::unique_ptr<port::Array2D> array_;
};

class Port final : public EngineFor<Port> {
 public:
  Port(const port::Toolkit& toolkit, const Parameters& parameters, const Execution& execution)
      : EngineFor(parameters),
        block_(execution.block > 0 ? execution.block : kPlainBlock),
        image_(toolkit),
        magnitudes_(toolkit),
        directions_(toolkit),
        edges_(toolkit),
        magnitude_map_(toolkit),
        direction_map_(toolkit),
        parents_(toolkit.make_array()) {}

  template <class Channel>
  void run(const Job<Colour<Channel>>& /*job*/) {
    throw Unavailable("the ports take no colour");
  }

  template <class Pixel>
  void run(const Job<Pixel>& job) {
    for (int frame = 0; frame < job.image.frames; ++frame) {
      run_stages<Pixel>({image_.upload(job.image, frame),
                         edges_.stand_in(job.edges, frame),
                         {magnitude_map_.stand_in(job.maps.magnitude, frame),
                          direction_map_.stand_in(job.maps.direction, frame)}});
      edges_.download(job.edges, frame);
      magnitude_map_.download(job.maps.magnitude, frame);
      direction_map_.download(job.maps.direction, frame);
    }
    VOXPIX_CUDA_CHECK(cudaStreamSynchronize(nullptr));
  }

 private:
  template <class Pixel>
  void run_stages(const Job<Pixel>& job) {
    const auto& image = job.image;
    const Thresholds thresholds = thresholds_for<Pixel>(parameters_);
    const plain::Gradients<Pixel> gradients{
        magnitudes_.resize<Magnitude<Pixel>>(image.width, image.height),
        directions_.resize<Direction>(image.width, image.height)};
    if (thresholds.need_hysteresis()) parents_->resize((image.pixels() + 1) * sizeof(unsigned));
    const device::UnionFind sets{parents_->as<unsigned>()};

    device::Launch grid = thread_per_pixel(image, block_, nullptr);
    grid.run("find_gradients", plain::find_gradients<Pixel>, image, parameters_.norm, gradients,
             job.maps);
    grid.run("suppress", plain::suppress<Pixel>, gradients, thresholds, job.edges, sets);
    if (!thresholds.need_hysteresis()) return;
    grid.run("join_weak_pixels", plain::join_weak_pixels, job.edges, sets);
    grid.run("settle_weak_pixels", plain::settle_weak_pixels, job.edges, sets);
  }

  int block_;
  Plane image_;
  Plane magnitudes_;
  Plane directions_;
  Plane edges_;
  Plane magnitude_map_;
  Plane direction_map_;
  std::unique_ptr<port::Array> parents_;
};

}  // namespace

std::unique_ptr<Engine> make_thrust(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<Port>(port::kThrust, parameters, execution);
}

#if VOXPIX_HAVE_PCL_GPU
std::unique_ptr<Engine> make_pcl_gpu(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<Port>(port::kPclGpu, parameters, execution);
}
#endif

}  // namespace voxpix::edge::detail
