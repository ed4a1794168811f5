#include "problems/edge/variants.hpp"

#include <voxpix/error.hpp>

#include "build_config.hpp"
#include "studies/studies.hpp"

namespace voxpix::harness {

const VariantTable<edge::detail::EngineFactory>& edge_variants() {
  using namespace edge::detail;
  static const std::vector<int> strip_blocks = {256, 64, 128, 512};
  static const std::vector<int> plain_blocks = {256, 64, 128, 512, 1024};
  static const VariantTable<EngineFactory> table = {
      {{"reference", Role::reference, Processor::serial}, make_reference},
      {{"cpu", Role::ours, Processor::threaded}, make_cpu},
      {plain_port("pcl_gpu", Needs::pcl_gpu), VOXPIX_IF_PCL_GPU(make_pcl_gpu)},
      {plain_port("thrust", Needs::cuda), VOXPIX_IF_CUDA(make_thrust)},
      {{"cuda_tile", Role::step, Processor::gpu, Needs::cuda, plain_blocks},
       VOXPIX_IF_CUDA(make_cuda_tile)},
      {{"cuda", Role::ours, Processor::gpu, Needs::cuda, strip_blocks}, VOXPIX_IF_CUDA(make_cuda)},
      {{"opencv", Role::peer, Processor::threaded}, make_opencv_canny},
      {{"npp", Role::peer, Processor::gpu, Needs::npp, {}, false}, VOXPIX_IF_NPP(make_npp_canny)},
  };
  return table;
}

void require_edge_support(const Variant& variant, int bits, bool maps) {
  if (variant.role != Role::peer) return;
  if (bits != 8) throw Unavailable(variant.name + " takes only 8-bit images");
  if (maps) throw Unavailable(variant.name + " gives no gradient maps");
}

}  // namespace voxpix::harness
