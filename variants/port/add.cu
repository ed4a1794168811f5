#include "add/shift.hpp"
#include "build_config.hpp"
#include "cuda/launch.hpp"
#include "cuda/warp.cuh"
#include "engines.hpp"
#include "port/toolkit.hpp"

namespace voxpix::add::detail {
namespace {

__global__ void add_to_each_point(MutablePointView points, Parameters parameters) {
  const std::size_t index = thread_index();
  if (index < points.size) shift_point(points[index], parameters);
}

class Port : public Engine {
 public:
  Port(const port::Toolkit& toolkit, const Parameters& parameters, const Execution& execution)
      : parameters_(parameters),
        block_(execution.block == 0 ? 256 : execution.block),
        stream_(execution.stream),
        array_(toolkit.make_array()) {}

  void apply(MutablePointView points) override {
    if (points.size == 0) return;
    if (points.memory == Memory::device) return launch(points, stream_);
    array_->upload(points.data, points.extent_bytes());
    launch({array_->as<float>(), points.size, points.stride, Memory::device}, nullptr);
    array_->download(points.data);
  }

 private:
  void launch(MutablePointView points, Stream stream) const {
    const auto blocks = voxpix::detail::divide_up<std::size_t>(points.size, block_);
    device::Launch(blocks, block_, stream)
        .run("add_to_each_point", add_to_each_point, points, parameters_);
  }

  Parameters parameters_;
  int block_;
  Stream stream_;
  std::unique_ptr<port::Array> array_;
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

}  // namespace voxpix::add::detail
