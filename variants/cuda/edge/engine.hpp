#pragma once

#include "cuda/edge/kernels.hpp"
#include "cuda/edge/staging.hpp"

namespace voxpix::edge::detail {

class CudaEngine final : public EngineFor<CudaEngine> {
 public:
  using Suppress = void(const Job<std::uint8_t>&, const Thresholds&, const Hysteresis&,
                        const KernelSettings&);

  /// `suppress` serves 8-bit images. Those of 16 bits always go through tiles.
  CudaEngine(const Parameters& parameters, const Execution& execution, Suppress* suppress);

  template <class Pixel>
  void run(const Job<Pixel>& job);
  void reserve(const voxpix::detail::ImageSize& size) override;
  void set_stream(Stream stream) override { queue_.set_stream(stream); }

 private:
  template <class Pixel>
  void queue_kernels(const Job<Pixel>& job);
  Hysteresis reserve_hysteresis(const voxpix::detail::ImageSize& size);

  Suppress* suppress_;
  int block_;
  device::Queue queue_;
  bool starts_early_;
  Staging staging_{queue_};
  device::Scratch<EdgeWord> words_{queue_};
  device::Scratch<unsigned> parents_{queue_};
  device::Scratch<unsigned> unfinished_{queue_};
};

}  // namespace voxpix::edge::detail
