#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <tuple>
#include <utility>

// CUDA C++ for a host compiler, so that the kernels' own sources run on the CPU. A block's threads
// are fibres on one host thread, and only one block runs at a time, so atomics are plain code.

#define __global__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__ static thread_local

// With their alignments, which UBSan then checks.
// clang-format off
struct alignas(8) int2 { int x, y; };
struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) ulonglong2 { unsigned long long x, y; };
// clang-format on

inline thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

cudaError_t launch(const cudaLaunchConfig_t& config, const std::function<void()>& thread);
void* dynamic_shared_memory();
void sync_block();
void sync_grid();
/// Waits for the warp's living lanes, and returns the value of each. One that has ended gives 0.
const std::uint64_t* exchange_in_warp(std::uint64_t value);

inline int lane() { return (threadIdx.y * blockDim.x + threadIdx.x) % 32; }

template <class To, class From>
To same_bits(const From& from) {
  To to{};
  std::memcpy(static_cast<void*>(&to), &from, std::min(sizeof to, sizeof from));
  return to;
}

template <class Test>
unsigned lanes_where(std::uint64_t value, Test test) {
  const std::uint64_t* values = exchange_in_warp(value);
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; ++lane) lanes |= (test(values[lane]) ? 1U : 0U) << lane;
  return lanes;
}

}  // namespace emulator

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  const std::tuple<Parameters...> copies(arguments...);
  return emulator::launch(*config, [&] { std::apply(kernel, copies); });
}

inline void __syncthreads() { emulator::sync_block(); }
inline int __syncthreads_or(bool vote) {
  __shared__ int votes;
  votes = 0;
  __syncthreads();
  votes |= vote ? 1 : 0;
  __syncthreads();
  const int any = votes;
  __syncthreads();
  return any;
}
inline void __syncwarp() { emulator::exchange_in_warp(0); }
inline void __threadfence_system() {}
[[noreturn]] inline void __trap() { std::abort(); }

template <class T>
T __shfl_sync(unsigned, T value, int lane) {
  using emulator::same_bits;
  return same_bits<T>(emulator::exchange_in_warp(same_bits<std::uint64_t>(value))[lane & 31]);
}
template <class T>
T __shfl_xor_sync(unsigned lanes, T value, int mask) {
  return __shfl_sync(lanes, value, emulator::lane() ^ mask);
}
template <class T>
T __shfl_up_sync(unsigned lanes, T value, int by) {
  return __shfl_sync(lanes, value, emulator::lane() - (emulator::lane() >= by ? by : 0));
}
template <class T>
T __shfl_down_sync(unsigned lanes, T value, int by) {
  return __shfl_sync(lanes, value, emulator::lane() + (emulator::lane() + by < 32 ? by : 0));
}
inline unsigned __ballot_sync(unsigned, bool vote) {
  return emulator::lanes_where(vote ? 1 : 0, [](std::uint64_t other) { return other != 0; });
}
inline bool __any_sync(unsigned lanes, bool vote) { return __ballot_sync(lanes, vote) != 0; }
inline unsigned __match_any_sync(unsigned, std::uint64_t value) {
  return emulator::lanes_where(value, [value](std::uint64_t other) { return other == value; });
}

template <class T, class Value>
T atomicAdd(T* address, Value value) {
  return (*address += value) - value;
}
template <class T>
T atomicOr(T* address, T value) {
  return std::exchange(*address, *address | value);
}
template <class T>
T atomicMax(T* address, T value) {
  return std::exchange(*address, std::max(*address, value));
}
template <class T>
T atomicCAS(T* address, T expected, T value) {
  const T old = *address;
  if (old == expected) *address = value;
  return old;
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
template <class T>
T __ldcg(const T* address) {
  return *address;
}

using std::max;
using std::min;
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(static_cast<int>(bits)); }
inline unsigned long long __brevll(unsigned long long bits) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; ++bit) reversed |= (bits >> bit & 1) << (63 - bit);
  return reversed;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned picked = 0;
  for (int at = 0; at < 4; ++at)
    picked |= (bytes >> 8 * (selectors >> 4 * at & 7) & 0xff) << 8 * at;
  return picked;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return (std::uint64_t{high} << 32 | low) >> by % 32;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return (std::uint64_t{high} << 32 | low) << by % 32 >> 32;
}
inline int __dp4a(int a, int b, int sum) {
  for (int at = 0; at < 32; at += 8) {
    sum += static_cast<std::int8_t>(a >> at) * static_cast<std::int8_t>(b >> at);
  }
  return sum;
}
inline unsigned __vimax3_u32(unsigned a, unsigned b, unsigned c) { return max({a, b, c}); }
inline unsigned __vimax3_u16x2(unsigned a, unsigned b, unsigned c) {
  return (max({a, b, c}) & 0xffff0000) | max({a & 0xffff, b & 0xffff, c & 0xffff});
}

inline int __float_as_int(float value) { return emulator::same_bits<int>(value); }
inline unsigned __float_as_uint(float value) { return emulator::same_bits<unsigned>(value); }
inline float __int_as_float(int bits) { return emulator::same_bits<float>(bits); }
inline float __uint_as_float(unsigned bits) { return emulator::same_bits<float>(bits); }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __saturatef(float value) { return fminf(fmaxf(value, 0), 1); }
#define __expf expf  // glibc declares a function of that name
