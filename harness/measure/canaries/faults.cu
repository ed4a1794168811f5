#include "cuda/launch.hpp"
#include "device/buffer.hpp"
#include "measure/canaries/canary.hpp"

// None of these changes the walk's result, so only the sanitizer can tell.
namespace voxpix::harness::canary {
namespace {

constexpr int kThreads = 64;

__global__ void walk_alone(Walk task) { walk(task); }

__global__ void write_past_the_end(unsigned* words) { words[threadIdx.x + 1] = 0; }

__global__ void read_unwritten(unsigned* words) { words[threadIdx.x] += 1; }

__global__ void share_without_barrier(unsigned* words) {
  __shared__ unsigned shared[kThreads];
  shared[threadIdx.x] = threadIdx.x;
  words[threadIdx.x] = shared[kThreads - 1 - threadIdx.x];
}

__global__ void wait_outside_the_mask(unsigned* words) {
  __shared__ unsigned shared[kThreads];
  const unsigned mask = __ballot_sync(~0U, threadIdx.x < 16);
  if (threadIdx.x <= 16) {
    shared[threadIdx.x] = mask;
    __syncwarp(mask);
    words[threadIdx.x] = shared[16 - threadIdx.x];
  }
}

void walk_then(void (*fault)(unsigned*), const Walk& task) {
  gpu_sound(task);
  const device::Buffer<unsigned> scratch(kThreads);
  device::Launch(1, kThreads, task.stream).run("a canary", fault, scratch.data());
  device::synchronize(task.stream);
}

}  // namespace

void gpu_sound(const Walk& task) {
  device::Launch(1, 1, task.stream).run("walk_alone", walk_alone, task);
}

void gpu_side_stream(const Walk& task) {
  static const Stream side = device::make_stream().release();
  device::Launch(1, 1, side).run("walk_alone", walk_alone, task);
}

void overrun(const Walk& task) { walk_then(write_past_the_end, task); }
void race(const Walk& task) { walk_then(share_without_barrier, task); }
void uninitialised(const Walk& task) { walk_then(read_unwritten, task); }
void bad_barrier(const Walk& task) { walk_then(wait_outside_the_mask, task); }

void leak(const Walk& task) {
  gpu_sound(task);
  device::allocate(device::Space::device, 4096);
}

}  // namespace voxpix::harness::canary
