#include "build_config.hpp"

#if !VOXPIX_HAVE_CUDA
#include <voxpix/error.hpp>

#include "device/runtime.hpp"
#include "measure/machine/gpu.hpp"

namespace voxpix::harness::gpu {
namespace {

[[noreturn]] void refuse() { throw Unavailable(device::unavailable_reason()); }

}  // namespace

const Facts& facts() { refuse(); }
void select(int) { refuse(); }
std::size_t free_bytes() { refuse(); }
double time_on_stream(Stream, const std::function<void()>&) { refuse(); }
void evict_l2(Stream) { refuse(); }
void launch_empty_kernel(Stream) { refuse(); }
double launch_arithmetic(Stream) { refuse(); }
void end_context() { refuse(); }

}  // namespace voxpix::harness::gpu
#endif
