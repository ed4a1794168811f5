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
  write_maps(maps, at.x, at.y, at.frame, gradient_at(image.frame(at.frame), at.x, at.y), norm);
}

}  // namespace

template <class Pixel>
void compute_maps(const Job<Pixel>& job, Norm norm, const KernelSettings& settings) {
  thread_per_pixel(job.image, settings.block_or(kPlainBlock), settings.stream)
      .run("edge_maps", edge_maps<Pixel>, job.image, job.maps, norm);
}

template void compute_maps(const Job<std::uint8_t>&, Norm, const KernelSettings&);
template void compute_maps(const Job<std::uint16_t>&, Norm, const KernelSettings&);

}  // namespace voxpix::edge::detail
