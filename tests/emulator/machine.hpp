#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>

namespace emulator {

/// The emulated machine, which tests may change and read. Its two GPUs are small Turing cards.
struct Machine {
  static constexpr int kMultiprocessors = 3;

  int stream_share = kMultiprocessors;     ///< The multiprocessors that a stream reports
  int resident_blocks = kMultiprocessors;  ///< The largest cooperative grid that it takes
  bool kernels_load = true;
  bool shares_managed_memory = true;
  std::size_t max_allocation_bytes = std::size_t{1} << 30;
  std::function<void()> before_each_warp;  ///< For what a caller's other threads might do

  int allocations = 0;
  int waiting_frees = 0;  ///< Calls of cudaFree, each of which would wait for the whole GPU
  int waits = 0;          ///< For a stream
  int fills = 0;
  int refused_launches = 0;
  int launches[2] = {};  ///< On each GPU
};

Machine& machine();

/// One region, which lasts. Unless the machine shares it, the host cannot touch it between a launch
/// and the next wait.
void* managed_memory();
constexpr std::size_t kManagedBytes = 1 << 20;

/// Runs every thread of a launch to its end.
void run_grid(const cudaLaunchConfig_t& config, bool cooperative,
              const std::function<void()>& thread);

}  // namespace emulator
