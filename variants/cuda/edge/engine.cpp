#include "cuda/edge/engine.hpp"

#include <type_traits>

#include "engines.hpp"

namespace voxpix::edge::detail {

using voxpix::detail::ImageSize;

CudaEngine::CudaEngine(const Parameters& parameters, const Execution& execution, Suppress* suppress)
    : EngineFor(parameters), suppress_(suppress), block_(execution.block), queue_(execution) {
  const auto call = queue_.begin_call();
  starts_early_ = kernels_can_start_early();
}

template <class Pixel>
void CudaEngine::run(const Job<Pixel>& job) {
  const auto call = queue_.begin_call();
  staging_.run(job, [&](const Job<Pixel>& resident) { queue_kernels(resident); });
}

template void CudaEngine::run(const Job<std::uint8_t>&);
template void CudaEngine::run(const Job<std::uint16_t>&);

template <class Pixel>
void CudaEngine::queue_kernels(const Job<Pixel>& job) {
  const KernelSettings settings{queue_.stream(), block_, queue_.multiprocessors(), starts_early_};
  const Thresholds thresholds = thresholds_for<Pixel>(parameters_);
  const Hysteresis hysteresis = thresholds.need_hysteresis()
                                    ? reserve_hysteresis(voxpix::detail::size_of(job.edges))
                                    : Hysteresis{};
  if constexpr (std::is_same_v<Pixel, std::uint8_t>) {
    suppress_(job, thresholds, hysteresis, settings);
  } else {
    suppress_in_tiles(job, thresholds, hysteresis, settings);
  }
  if (thresholds.need_hysteresis()) {
    flood_edges(hysteresis, job.edges.frames, settings);
    finish_edges(job.edges, hysteresis, settings);
  }
  if (job.wants_maps()) compute_maps(job, parameters_.norm, settings);
}

void CudaEngine::reserve(const ImageSize& size) {
  const auto call = queue_.begin_call(device::Queue::Sizing::exact);
  staging_.reserve(size);
  if (thresholds_for<std::uint16_t>(parameters_).need_hysteresis()) reserve_hysteresis(size);
}

Hysteresis CudaEngine::reserve_hysteresis(const ImageSize& size) {
  const int columns = voxpix::detail::divide_up(size.width, kWordWidth);
  const std::size_t words = std::size_t{1} * columns * size.height * size.frames;
  return {words_.reserve(words), columns, size.height, unfinished_.reserve(1),
          parents_.reserve(words * kMaxRunsInWord + 1)};
}

std::unique_ptr<Engine> make_cuda(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<CudaEngine>(parameters, execution, suppress_in_strips);
}

}  // namespace voxpix::edge::detail
