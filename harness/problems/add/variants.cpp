#include "problems/add/variants.hpp"

#include "build_config.hpp"
#include "studies/studies.hpp"

namespace voxpix::harness {
namespace {

using namespace add::detail;

template <EngineFactory* kMake>
std::unique_ptr<Engine> make(const AddSetup& setup) {
  return kMake(setup.parameters, setup.execution);
}

}  // namespace

const VariantTable<AddFactory>& add_variants() {
  const auto gpu = [](const char* name, Role role, Needs needs) {
    return Variant{name, role, Processor::gpu, needs, {256, 64, 128, 512, 1024}};
  };
  static const VariantTable<AddFactory> table = {
      {{"reference", Role::reference, Processor::serial}, make<make_reference>},
      {{"cpu", Role::ours, Processor::threaded}, make<make_cpu>},
      {plain_port("pcl_gpu", Needs::pcl_gpu), VOXPIX_IF_PCL_GPU(make<make_pcl_gpu>)},
      {plain_port("thrust", Needs::cuda), VOXPIX_IF_CUDA(make<make_thrust>)},
      {gpu("cuda", Role::ours, Needs::cuda), VOXPIX_IF_CUDA(make<make_cuda>)},
      {gpu("cuda_no_overlap", Role::step, Needs::cuda), VOXPIX_IF_CUDA(make<make_cuda_no_overlap>)},
      {gpu("cuda_split", Role::step, Needs::cuda), VOXPIX_IF_CUDA([](const AddSetup& setup) {
         return make_cuda_split(setup.parameters, setup.execution, setup.split);
       })},
      {{"pcl", Role::peer, Processor::serial}, make_pcl_add},
  };
  return table;
}

}  // namespace voxpix::harness
