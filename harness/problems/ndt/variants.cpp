#include "problems/ndt/variants.hpp"

#include "build_config.hpp"
#include "studies/studies.hpp"

namespace voxpix::harness {
namespace {

using namespace ndt::detail;

template <EngineFactory* kMake>
Engine make(const NdtSetup& setup) {
  return kMake(setup.parameters, setup.execution);
}

Engine make_pcl_at_its_defaults(const NdtSetup& setup) {
  return make_pcl_ndt({setup.parameters, setup.execution, {}, {0.1, 0.1}});
}

}  // namespace

const VariantTable<NdtFactory>& ndt_variants() {
  const auto gpu = [](const char* name, Role role, Needs needs) {
    return Variant{name, role, Processor::gpu, needs, {256, 64, 128, 512, 1024}};
  };
  static const VariantTable<NdtFactory> table = {
      {{"reference", Role::reference, Processor::serial}, make<make_reference>},
      {{"cpu", Role::ours, Processor::threaded}, make<make_cpu>},
      {plain_port("pcl_gpu", Needs::pcl_gpu), VOXPIX_IF_PCL_GPU(make<make_pcl_gpu>)},
      {plain_port("thrust", Needs::cuda), VOXPIX_IF_CUDA(make<make_thrust>)},
      {gpu("cuda", Role::ours, Needs::cuda), VOXPIX_IF_CUDA(make<make_cuda>)},
      {{"cuda_texture", Role::step, Processor::gpu, Needs::cuda, {256, 64, 128, 512}},
       VOXPIX_IF_CUDA(make<make_cuda_texture>)},
      {gpu("cuda_split", Role::step, Needs::cuda), VOXPIX_IF_CUDA([](const NdtSetup& setup) {
         return make_cuda_split(setup.parameters, setup.execution, setup.split);
       })},
      {{"pcl", Role::peer, Processor::serial}, make_pcl_ndt},
      {{"pcl_defaults", Role::peer, Processor::serial, Needs::nothing, {}, false},
       make_pcl_at_its_defaults},
  };
  return table;
}

}  // namespace voxpix::harness
