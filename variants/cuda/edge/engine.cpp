#include "cuda/edge/engine.hpp"

#include "cpu/threads.hpp"
#include "engines.hpp"

namespace voxpix::edge::detail {

using voxpix::detail::ImageSize;

CudaEngine::CudaEngine(const Parameters& parameters, const Execution& execution, Suppress* suppress)
    : Engine(parameters),
      suppress_(suppress),
      block_(execution.block),
      queue_(execution),
      staging_(queue_, voxpix::detail::thread_count(execution)) {}

void CudaEngine::detect(const AnyJob& any) {
  const auto call = queue_.begin_call();
  std::visit([this](const auto& job) { run(job); }, any);
}

template <class Pixel>
void CudaEngine::run(const Job<Pixel>& job) {
  const Thresholds thresholds = thresholds_for<Pixel>(parameters_);
  const int reach = thresholds.need_hysteresis() ? job.image.height : 2 + parameters_.blur / 2;
  staging_.run(job, reach,
               [&](const Job<Pixel>& resident) { queue_kernels(resident, thresholds); });
}

template <class Pixel>
void CudaEngine::queue_kernels(Job<Pixel> job, const Thresholds& thresholds) {
  const KernelSettings settings{queue_.stream(), block_, queue_.multiprocessors(),
                                queue_.starts_early()};
  const ImageSize size = voxpix::detail::size_of(job.image);
  const Hysteresis hysteresis =
      thresholds.need_hysteresis() ? reserve_hysteresis(size) : Hysteresis{};
  if (parameters_.blur != 0) {
    const auto room = blurred_.reserve<Pixel>(size.width, size.height, size.frames);
    blur_image(job, parameters_.blur, bytes_of(room), settings);
    job.image = room;
  }
  suppress_(job, thresholds, hysteresis, settings);
  if (thresholds.need_hysteresis()) {
    flood_edges(hysteresis, job.edges.frames, settings);
    finish_edges(job.edges, hysteresis, settings);
  }
  if (job.wants_maps()) compute_maps(job, parameters_.norm, settings);
}

void CudaEngine::reserve(const ImageSize& size) {
  const auto call = queue_.begin_call(device::Queue::Sizing::exact);
  staging_.reserve(size);
  if (parameters_.blur != 0) blurred_.reserve<std::uint16_t>(size.width, size.height, size.frames);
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
