#pragma once

#include <cstdint>

#include <voxpix/execution.hpp>

#include "common/host_device.hpp"
#include "problems/problem.hpp"

// Planted faults, which prove that the harness's checks work. The task is to walk a random cycle
// and note each node. Every step waits for a load, so its time is steady and shows a cold cache.
namespace voxpix::harness {

Problem canary_problem();

/// Variants of the real problems, each of which takes a shortcut that the real judge must catch.
const std::vector<Variant>& cheats();

namespace canary {

inline constexpr int kStride = 32;  // words between nodes, so that no two share a cache line
inline constexpr int kSaltBytes = 64;

struct Walk {
  const std::uint32_t* next;
  const std::uint8_t* salt;  // which differs between samples
  std::uint32_t* visited;
  int nodes;
  int laps;
  int block;
  Stream stream;
};

VOXPIX_HD void walk(const Walk& task) {
  std::uint32_t at = 0;
  for (int lap = 0; lap < task.laps; ++lap) {
    for (int step = 0; step < task.nodes; ++step) task.visited[step] = at = task.next[at];
  }
  for (int step = 0; step < task.nodes && step < kSaltBytes; ++step)
    task.visited[step] += task.salt[step];
}

void gpu_sound(const Walk& task);
/// Walks on a stream that the events do not see.
void gpu_side_stream(const Walk& task);

// Each walks on the GPU, and then commits the fault that it is named for.
void overrun(const Walk& task);
void leak(const Walk& task);
void race(const Walk& task);
void uninitialised(const Walk& task);
void bad_barrier(const Walk& task);

}  // namespace canary
}  // namespace voxpix::harness
