#include "cpu/threads.hpp"
#include "cuda/add/pipeline.hpp"
#include "engines.hpp"

namespace voxpix::add::detail {
namespace {

/// Whether the memory is pinned, and kernels know it by the same address.
bool is_pinned(const float* word) {
  cudaPointerAttributes attributes{};
  VOXPIX_CUDA_CHECK(cudaPointerGetAttributes(&attributes, word));
  return attributes.type == cudaMemoryTypeHost && attributes.devicePointer == word;
}

class Cuda final : public Engine {
 public:
  Cuda(const Parameters& parameters, const Execution& execution)
      : queue_(execution),
        kernel_{parameters, execution.block},
        pipeline_(queue_, kernel_, voxpix::detail::thread_count(execution)) {}

  void apply(MutablePointView points) override {
    if (points.size == 0) return;
    const auto call = queue_.begin_call();
    if (points.memory == Memory::device) return kernel_.launch(points, queue_.stream());
    queue_.refuse_capture("adding to points in host memory");
    if (queue_.is_closed_to_host(points.data)) {
      kernel_.launch(points, queue_.stream());
      return queue_.wait();
    }
    queue_.wait();  // the stream may still be writing the points
    if (is_pinned(points.data) && is_pinned(points[points.size - 1] + 2)) {
      pipeline_.start_pinned(points);
      pipeline_.wait();
    } else {
      pipeline_.run_pageable(points);
    }
  }

  void reserve(std::size_t points, std::size_t stride) override {
    const auto call = queue_.begin_call(device::Queue::Sizing::exact);
    pipeline_.reserve(points, stride);
  }

  void set_stream(Stream stream) override { queue_.set_stream(stream); }

 private:
  device::Queue queue_;
  Kernel kernel_;
  Pipeline pipeline_;
};

}  // namespace

std::unique_ptr<Engine> make_cuda(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<Cuda>(parameters, execution);
}

}  // namespace voxpix::add::detail
