#include <cuda.h>

#include <algorithm>

#include "cuda/context.hpp"

namespace voxpix::device {

#if CUDA_VERSION >= 12050

namespace {

/// Null if the driver is too old. The library does not link the driver, which a machine may lack.
template <class Function>
Function* driver_function(const char* name, unsigned version) {
  void* function = nullptr;
  discard(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr));
  return reinterpret_cast<Function*>(function);
}

}  // namespace

int multiprocessors_of(Stream stream) {
  static auto* const context_of =
      driver_function<CUresult(CUstream, CUcontext*)>("cuStreamGetCtx", 12040);
  static auto* const resource_of =
      driver_function<decltype(cuCtxGetDevResource)>("cuCtxGetDevResource", 12040);
  const int all = attribute(cudaDevAttrMultiProcessorCount);
  CUcontext context = nullptr;
  CUdevResource share{};
  const bool known = context_of != nullptr && resource_of != nullptr &&
                     context_of(stream, &context) == CUDA_SUCCESS &&
                     resource_of(context, &share, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS;
  return known ? std::clamp(static_cast<int>(share.sm.smCount), 1, all) : all;
}

#else

/// Older toolkits cannot ask. There a cooperative Launch shrinks until the driver takes it.
int multiprocessors_of(Stream /*stream*/) { return attribute(cudaDevAttrMultiProcessorCount); }

#endif

}  // namespace voxpix::device
