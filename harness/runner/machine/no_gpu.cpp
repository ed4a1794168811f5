#include "build_config.hpp"

#if !VOXPIX_HAVE_CUDA
#include <voxpix/error.hpp>

#include "device/runtime.hpp"
#include "runner/machine/gpu.hpp"

namespace voxpix::harness::gpu {
namespace {

[[noreturn]] void refuse() { throw Unavailable(device::unavailable_reason()); }

}  // namespace

const Facts& facts() { refuse(); }
void select(int) { refuse(); }
std::size_t free_bytes() { refuse(); }
double time_on_stream(Stream, const std::function<void()>&) { refuse(); }
Stream create_blocking_stream() { refuse(); }
void wait_until_idle() { refuse(); }
void* allocate_managed(std::size_t) { refuse(); }
void free_managed(void*) {}
void rewrite(const Rewriter&, std::size_t, Stream) { refuse(); }
void add_digest(const void*, std::size_t, std::uint64_t, std::uint64_t*, Stream) { refuse(); }
void store_mask(const voxpix_array&, const voxpix_array&, Stream) { refuse(); }
void evict_l2(Stream) { refuse(); }
void launch_empty_kernel(Stream) { refuse(); }
double launch_arithmetic(Stream) { refuse(); }
void end_context() { refuse(); }

}  // namespace voxpix::harness::gpu
#endif
