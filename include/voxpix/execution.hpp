#pragma once

struct CUstream_st;

namespace voxpix {

/// The same type as cudaStream_t, without CUDA's headers.
using Stream = CUstream_st*;

/// Where a view's data lives. Pinned memory counts as `host`, and managed memory as either.
enum class Memory { host, device };

/// `automatic` is `cuda` where the GPU can run this build's kernels, and `cpu` elsewhere.
enum class Backend { automatic, reference, cpu, cuda };

/// How an object computes. Each backend ignores the fields that it has no use for.
struct Execution {
  Backend backend = Backend::automatic;
  int threads = 0;          ///< CPU threads, up to 1024; 0 is OpenMP's default
  int block = 0;            ///< GPU threads a block, a power of two from 64 to 1024; 0 is tuned
  Stream stream = nullptr;  ///< All GPU work is ordered on this stream, which the caller owns
  int device = -1;  ///< The GPU, as CUDA numbers them; -1 is the building thread's current one
};

/// Returns when all work on an object's stream is done: `wait(detector.execution())`. Only `cuda`
/// has any to wait for.
void wait(const Execution& execution);

}  // namespace voxpix
