#pragma once

#include "cuda/edge/kernels.hpp"
#include "cuda/edge/staging.hpp"

namespace voxpix::edge::detail {

class CudaEngine final : public Engine {
 public:
  /// A study has its own `suppress`.
  CudaEngine(const Parameters& parameters, const Execution& execution, Suppress* suppress);

  void detect(const AnyJob& job) override;
  void reserve(const voxpix::detail::ImageSize& size) override;
  void set_stream(Stream stream) override { queue_.set_stream(stream); }

 private:
  template <class Pixel>
  void run(const Job<Pixel>& job);
  template <class Pixel>
  void queue_kernels(Job<Pixel> job, const Thresholds& thresholds);
  Hysteresis reserve_hysteresis(const voxpix::detail::ImageSize& size);

  Suppress* suppress_;
  int block_;
  device::Queue queue_;
  Staging staging_;
  device::ImageBuffer blurred_{queue_};
  device::Scratch<EdgeWord> words_{queue_};
  device::Scratch<unsigned> parents_{queue_};
  device::Scratch<unsigned> unfinished_{queue_};
};

}  // namespace voxpix::edge::detail
