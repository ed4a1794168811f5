#include "cuda/edge/each_pixel.cuh"
#include "cuda/edge/kernels.hpp"
#include "edge/gradient.hpp"

namespace voxpix::edge::detail {
namespace {

template <class Pixel>
__global__ void __launch_bounds__(1024)
    edge_maps(ImageView<const Pixel> image, GradientMaps maps, Norm norm) {
  const ThreadPixel at(image);
  if (!at.exists) return;
  write_maps(maps, at.x, at.y, at.frame,
             strongest_gradient_at(image.frame(at.frame), at.x, at.y, norm), norm);
}

template <class Pixel>
void launch(const Job<Pixel>& job, Norm norm, const KernelSettings& settings) {
  thread_per_pixel(job.image, settings.block_or(kPlainBlock), settings.stream)
      .run("edge_maps", edge_maps<Pixel>, job.image, job.maps, norm);
}

}  // namespace

void compute_maps(const AnyJob& any, Norm norm, const KernelSettings& settings) {
  std::visit([&](const auto& job) { launch(job, norm, settings); }, any);
}

}  // namespace voxpix::edge::detail
