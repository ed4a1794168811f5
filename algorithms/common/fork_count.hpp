#pragma once

#include <pthread.h>

#include <atomic>

namespace voxpix::detail {

/// How many times `fork` has made this process since the first call. A child has its parent's
/// memory, but neither its threads nor its CUDA context.
inline int fork_count() {
  static std::atomic<int> count{0};
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count;
}

}  // namespace voxpix::detail
