#include "cuda/edge/engine.hpp"
#include "studies/studies.hpp"

namespace voxpix::edge::detail {

std::unique_ptr<Engine> make_cuda_tile(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<CudaEngine>(parameters, execution, suppress_in_tiles<std::uint8_t>);
}

}  // namespace voxpix::edge::detail
