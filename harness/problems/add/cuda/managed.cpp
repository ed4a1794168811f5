#include <algorithm>

#include <fmt/core.h>

#include "cuda/check.hpp"
#include "device/runtime.hpp"
#include "engines.hpp"
#include "problems/add/variants.hpp"

namespace voxpix::harness {
namespace {

struct FreeManaged {
  void operator()(void* memory) const { device::discard(cudaFree(memory)); }
};

/// The kernel takes the host's pointer, and the driver moves pages as they are touched.
class ManagedAdd : public HostingAddEngine {
 public:
  explicit ManagedAdd(const AddSetup& setup)
      : cuda_(add::detail::make_cuda(setup.parameters, setup.execution)),
        stream_(setup.execution.stream) {}

  MutablePointView host(PointView points) override {
    // The driver grants more than the card has, and the paging that follows can hang the GPU.
    const std::size_t bytes = std::max<std::size_t>(points.size * points.stride, 1);
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    VOXPIX_CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (bytes > free_bytes) {
      throw Unavailable(
          fmt::format("{} bytes of managed memory are more than the {} free", bytes, free_bytes));
    }
    void* memory = nullptr;
    VOXPIX_CUDA_CHECK(cudaMallocManaged(&memory, bytes));
    memory_.reset(memory);
    return {static_cast<float*>(memory), points.size, points.stride};
  }

  void apply(MutablePointView points) override {
    cuda_->apply({points.data, points.size, points.stride, Memory::device});
    device::synchronize(stream_);
    // The other kinds of memory end with the result on the host, so this brings each page back.
    constexpr std::size_t kPageBytes = 4096;
    const auto* bytes = reinterpret_cast<const volatile char*>(points.data);
    for (std::size_t at = 0; at < points.extent_bytes(); at += kPageBytes) bytes[at];
  }

 private:
  std::unique_ptr<Engine> cuda_;
  Stream stream_;
  std::unique_ptr<void, FreeManaged> memory_;
};

}  // namespace

std::unique_ptr<add::detail::Engine> make_managed_add(const AddSetup& setup) {
  return std::make_unique<ManagedAdd>(setup);
}

}  // namespace voxpix::harness
