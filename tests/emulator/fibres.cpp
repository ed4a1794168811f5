#include <cuda_runtime.h>
#include <sys/mman.h>

#include <condition_variable>
#include <cstdio>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <boost/context/fiber.hpp>

#include "emulator/machine.hpp"

// Runs a grid's threads as fibres, always in the same order. A warp runs on until it has to wait
// for the others, so a missing barrier shows as a wrong result.
namespace emulator {
namespace {

namespace context = boost::context;

constexpr int kLanes = 32;
constexpr int kStepsATurn = 64;  // after which a warp that polls for another block gives way

/// Opens when all of its threads that are still alive have arrived.
struct Barrier {
  void open_if_full() {
    if (arrived < alive) return;
    arrived = 0;
    ++openings;
  }

  int alive = 0;
  int arrived = 0;
  unsigned openings = 0;
};

struct Warp {
  Barrier barrier;
  std::uint64_t values[2][kLanes] = {};  // for alternate exchanges, so that each takes one wait
};

struct Thread {
  bool can_run() const { return fibre && (barrier == nullptr || barrier->openings != opening); }

  context::fiber fibre;
  context::fiber scheduler;
  dim3 index;
  Warp* warp = nullptr;
  const Barrier* barrier = nullptr;  // at which it last waited, for the end of `opening`
  unsigned opening = 0;
};

/// Stacks are kept for the next block, since mapping them takes longer than most kernels.
struct StackPool {
  static constexpr std::size_t kBytes = 256 << 10;
  static inline std::vector<void*> tops;

  static context::stack_context allocate() {
    if (tops.empty()) {
      void* bottom =
          mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (bottom == MAP_FAILED) throw std::bad_alloc();
      tops.push_back(static_cast<char*>(bottom) + kBytes);
    }
    context::stack_context stack;
    stack.size = kBytes;
    stack.sp = tops.back();
    tops.pop_back();
    return stack;
  }
  static void deallocate(context::stack_context& stack) { tops.push_back(stack.sp); }
};

struct Block;
thread_local Block* this_block = nullptr;
thread_local Thread* this_thread = nullptr;

struct Block {
  Block(const cudaLaunchConfig_t& config, unsigned number, Barrier& of_grid,
        const std::function<void()>& kernel)
      : threads(config.blockDim.x * config.blockDim.y),
        warps((threads.size() + kLanes - 1) / kLanes),
        shared(config.dynamicSmemBytes, 0xa5),
        grid_barrier(of_grid) {
    this_block = this;
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    blockIdx = {number % gridDim.x, number / gridDim.x % gridDim.y, number / gridDim.x / gridDim.y};
    for (unsigned at = 0; at < threads.size(); ++at) {
      Thread& thread = threads[at];
      thread.index = {at % blockDim.x, at / blockDim.x, 0};
      thread.warp = &warps[at / kLanes];
      ++thread.warp->barrier.alive;
      ++barrier.alive;
      thread.fibre = {std::allocator_arg, StackPool(), [&](context::fiber&& scheduler) {
                        thread.scheduler = std::move(scheduler);
                        kernel();
                        leave(*thread.warp);
                        return std::move(thread.scheduler);
                      }};
    }
  }

  void leave(Warp& warp) {
    for (Barrier* each : {&warp.barrier, &barrier, &grid_barrier}) {
      --each->alive;
      each->open_if_full();
    }
  }

  /// Returns whether any thread could run.
  bool take_turn() {
    bool moved = false;
    for (std::size_t first = 0; first < threads.size(); first += kLanes) {
      if (machine().before_each_warp) machine().before_each_warp();
      for (int step = 0; step < kStepsATurn && step_warp(first); ++step) moved = true;
    }
    return moved;
  }

  bool step_warp(std::size_t first) {
    bool moved = false;
    for (std::size_t at = first; at < std::min(first + kLanes, threads.size()); ++at) {
      if (!threads[at].can_run()) continue;
      this_thread = &threads[at];
      threadIdx = this_thread->index;
      this_thread->fibre = std::move(this_thread->fibre).resume();
      moved = true;
    }
    return moved;
  }

  std::vector<Thread> threads;
  std::vector<Warp> warps;
  std::vector<unsigned char> shared;
  Barrier barrier;
  Barrier& grid_barrier;
};

void wait_at(Barrier& barrier) {
  Thread& thread = *this_thread;
  thread.barrier = &barrier;
  thread.opening = barrier.openings;
  ++barrier.arrived;
  barrier.open_if_full();
  thread.scheduler = std::move(thread.scheduler).resume();
}

[[noreturn]] void report_deadlock() {
  std::fputs("emulator: every thread waits at a barrier that the others never reach\n", stderr);
  std::abort();
}

/// Each block has a host thread, and with it its own `__shared__` variables. They take turns.
void run_cooperative_grid(const cudaLaunchConfig_t& config, const std::function<void()>& kernel) {
  const unsigned blocks = config.gridDim.x;
  Barrier barrier{static_cast<int>(blocks * config.blockDim.x)};
  std::mutex mutex;
  std::condition_variable passed;
  unsigned turn = 0;
  unsigned idle_turns = 0;
  const auto run_block = [&](unsigned number) {
    std::unique_lock<std::mutex> lock(mutex);
    Block block(config, number, barrier, kernel);
    while (true) {
      passed.wait(lock, [&] { return turn % blocks == number || barrier.alive == 0; });
      if (barrier.alive == 0) return;
      idle_turns = block.take_turn() ? 0 : idle_turns + 1;
      if (idle_turns == blocks) report_deadlock();
      ++turn;
      passed.notify_all();
    }
  };
  std::vector<std::thread> hosts(blocks);
  for (unsigned number = 0; number < blocks; ++number)
    hosts[number] = std::thread(run_block, number);
  for (std::thread& host : hosts) host.join();
}

}  // namespace

void run_grid(const cudaLaunchConfig_t& config, bool cooperative,
              const std::function<void()>& thread) {
  if (cooperative) return run_cooperative_grid(config, thread);
  const dim3 grid = config.gridDim;
  for (unsigned number = 0; number < grid.x * grid.y * grid.z; ++number) {
    Barrier never_full{1 << 30};
    Block block(config, number, never_full, thread);
    while (block.barrier.alive > 0) {
      if (!block.take_turn()) report_deadlock();
    }
  }
}

void* dynamic_shared_memory() { return this_block->shared.data(); }
void sync_block() { wait_at(this_block->barrier); }
void sync_grid() { wait_at(this_block->grid_barrier); }

const std::uint64_t* exchange_in_warp(std::uint64_t value) {
  Warp& warp = *this_thread->warp;
  std::uint64_t* values = warp.values[warp.barrier.openings % 2];
  if (warp.barrier.arrived == 0) std::fill_n(values, kLanes, 0);
  values[lane()] = value;
  wait_at(warp.barrier);
  return values;
}

}  // namespace emulator
