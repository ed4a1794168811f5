#include "problems/lcm/variants.hpp"

#include "build_config.hpp"
#include "engines.hpp"

namespace voxpix::lcm {

const harness::VariantTable<detail::EngineFactory>& variant_table() {
  using harness::Needs;
  using harness::Processor;
  using harness::Role;
  static const harness::VariantTable<detail::EngineFactory> table = {
      {{"reference", Role::reference, Processor::serial}, detail::make_reference},
      {{"cpu", Role::ours, Processor::threaded}, detail::make_cpu},
      {harness::plain_port("pcl_gpu", Needs::pcl_gpu), VOXPIX_IF_PCL_GPU(detail::make_pcl_gpu)},
      {harness::plain_port("thrust", Needs::cuda), VOXPIX_IF_CUDA(detail::make_thrust)},
      {{"cuda", Role::ours, Processor::gpu, Needs::cuda, {256, 64, 128, 512}},
       VOXPIX_IF_CUDA(detail::make_cuda)},
      {{"opencv", Role::peer, Processor::threaded}, make_opencv_engine},
  };
  return table;
}

}  // namespace voxpix::lcm
