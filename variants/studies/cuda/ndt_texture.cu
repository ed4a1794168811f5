#include "cuda/ndt/solve_kernel.cuh"
#include "studies/studies.hpp"

namespace voxpix::ndt::detail {
namespace {

/// A texture object over linear memory, in elements of four 32-bit channels.
class Texture {
 public:
  Texture() = default;
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { release(); }

  /// Keeps the object that it has, if that covers the same memory.
  cudaTextureObject_t over(void* data, std::size_t bytes, cudaChannelFormatKind kind) {
    auto& linear = resource_.res.linear;
    if (object_ != 0 && linear.devPtr == data && linear.sizeInBytes == bytes) return object_;
    release();
    resource_.resType = cudaResourceTypeLinear;
    linear = {data, {32, 32, 32, 32, kind}, bytes};
    const cudaTextureDesc plain_reads{};
    VOXPIX_CUDA_CHECK(cudaCreateTextureObject(&object_, &resource_, &plain_reads, nullptr));
    return object_;
  }

 private:
  void release() noexcept {
    if (object_ != 0) device::discard(cudaDestroyTextureObject(object_));
    object_ = 0;
  }

  cudaResourceDesc resource_{};
  cudaTextureObject_t object_ = 0;
};

struct TextureLoads {
  __device__ __forceinline__ uint4 slot(const MapView&, std::uint32_t index) const {
    return tex1Dfetch<uint4>(slots, index);
  }
  __device__ __forceinline__ float4 voxel(const MapView&, unsigned index, int part) const {
    return tex1Dfetch<float4>(voxels, index * (sizeof(Voxel) / sizeof(float4)) + part);
  }

  cudaTextureObject_t slots;
  cudaTextureObject_t voxels;
};

class TextureSolver final : public CudaSolver {
 public:
  using CudaSolver::CudaSolver;

  Counts solve(const VoxelMap& any_map, const Job& job) override {
    const auto& map = static_cast<const CudaMap&>(any_map);
    loads_ = {slots_.over(map.view().slots, map.slot_bytes(), cudaChannelFormatKindUnsigned),
              voxels_.over(map.view().voxels, map.voxel_bytes(), cudaChannelFormatKindFloat)};
    return CudaSolver::solve(map, job);
  }

 private:
  int blocks_on_multiprocessor() const override {
    return device::resident_blocks(detail::solve<TextureLoads, 7, 512>, block_);
  }
  void run_kernel(device::Launch& launch, const SolveArguments& arguments) const override {
    launch.run("ndt solve", detail::solve<TextureLoads, 7, 512>, arguments, loads_);
  }

  Texture slots_;
  Texture voxels_;
  TextureLoads loads_{};
};

}  // namespace

Engine make_cuda_texture(const Parameters& parameters, const Execution& execution) {
  if (parameters.neighbours != Neighbours::faces || execution.block > 512) {
    throw Unavailable("the texture study has only the `faces` rule, and blocks up to 512");
  }
  const auto queue = std::make_shared<device::Queue>(execution);
  return {parameters, execution, std::make_shared<CudaMap>(queue, parameters),
          std::make_shared<TextureSolver>(queue, parameters.neighbours, execution.block)};
}

}  // namespace voxpix::ndt::detail
