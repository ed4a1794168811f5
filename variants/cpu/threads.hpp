#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>

#include <voxpix/execution.hpp>

// The library's threads follow OpenMP's settings, but are not OpenMP's: its runtime hangs in a
// child of fork(), ends the process if a thread cannot start, and restarts threads whenever the
// size of a team changes.
namespace voxpix::detail {

/// The threads that `execution` stands for.
int thread_count(const Execution& execution);

/// With OMP_PROC_BIND a thread is held to one core, which new threads and processes would inherit.
/// This frees the calling thread.
void use_all_of_openmps_cores();

/// Gives the calling thread its `threads` - 1 helpers now, as far as the system allows.
void start_threads(int threads);

/// Calls `work(context, part)` once for each part, on up to `threads` threads, and waits for all.
/// Parts may also run one after another, so none may wait for another.
void run_parts(int parts, int threads, void (*work)(const void*, int) noexcept,
               const void* context);

/// Calls `task(part)` for parts 0 to `parts` - 1, which is at most `threads`, each on its own
/// thread where one is free. The first exception is thrown once all parts have ended.
template <class Task>
void parallel_parts(int parts, int threads, const Task& task) {
  std::exception_ptr failure;
  std::atomic<bool> failed{false};
  const auto guarded = [&](int part) {
    try {
      task(part);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  using Guarded = decltype(guarded);
  run_parts(
      parts, threads,
      [](const void* context, int part) noexcept { (*static_cast<Guarded*>(context))(part); },
      &guarded);
  if (failure) std::rethrow_exception(failure);
}

struct Share {
  std::size_t first, end;
};

/// Which of `count` items fall to `part`, when they are cut into `parts` nearly equal runs.
constexpr Share share_of(std::size_t count, std::size_t part, std::size_t parts) {
  return {count * part / parts, count * (part + 1) / parts};
}

/// Calls `task` with each index below `count`, dealing them round the threads.
template <class Task>
void parallel_for(std::size_t count, int threads, const Task& task) {
  const auto parts = static_cast<int>(std::min<std::size_t>(count, threads));
  parallel_parts(parts, threads, [&](int part) {
    for (std::size_t index = part; index < count; index += parts) task(index);
  });
}

}  // namespace voxpix::detail
