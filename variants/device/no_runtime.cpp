#include <voxpix/error.hpp>

#include "device/runtime.hpp"
#include "engines.hpp"

namespace voxpix::device {
namespace {

[[noreturn]] void refuse() { throw Unavailable(unavailable_reason()); }

}  // namespace

std::string unavailable_reason(int /*ordinal*/) {
  return "built without CUDA; install CUDA 12 or 13 and build again";
}

int current_device() { refuse(); }
Allocation allocate(Space, std::size_t) { refuse(); }
void release(const Allocation&) noexcept {}
bool release_on(Stream, const Allocation&) noexcept { return false; }
std::size_t bytes_in_use() { return 0; }
void copy(void*, const void*, std::size_t, Stream) { refuse(); }
void copy_rows(void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, Stream) {
  refuse();
}
void fill(void*, int, std::size_t, Stream) { refuse(); }
void synchronize(Stream) { refuse(); }
void synchronize(Stream, int) { refuse(); }
Stream create_stream() { refuse(); }
void destroy_stream(Stream) noexcept {}

}  // namespace voxpix::device

namespace voxpix {

std::unique_ptr<add::detail::Engine> add::detail::make_cuda(const Parameters&, const Execution&) {
  device::refuse();
}
std::unique_ptr<edge::detail::Engine> edge::detail::make_cuda(const Parameters&, const Execution&) {
  device::refuse();
}
std::unique_ptr<lcm::detail::Engine> lcm::detail::make_cuda(const Parameters&, const Execution&) {
  device::refuse();
}
std::unique_ptr<lcm::detail::Engine> lcm::detail::make_cuda_cfar(const Parameters&,
                                                                 const Execution&) {
  device::refuse();
}
ndt::detail::Engine ndt::detail::make_cuda(const Parameters&, const Execution&) {
  device::refuse();
}

}  // namespace voxpix
