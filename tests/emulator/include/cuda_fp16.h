#pragma once

#include <cuda_runtime.h>

// Pairs of halves. A double holds each exact result that the kernels form, which is rounded once.
struct alignas(4) __half2 {
  _Float16 x, y;
};

inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return {static_cast<_Float16>(std::fma(double{a.x}, double{b.x}, double{c.x})),
          static_cast<_Float16>(std::fma(double{a.y}, double{b.y}, double{c.y}))};
}
inline __half2 __float2half2_rn(float value) {
  return {static_cast<_Float16>(value), static_cast<_Float16>(value)};
}
inline __half2 __hadd2(__half2 a, __half2 b) { return __hfma2(a, __float2half2_rn(1), b); }
inline __half2 __hsub2(__half2 a, __half2 b) { return __hfma2(b, __float2half2_rn(-1), a); }
inline __half2 __hmul2(__half2 a, __half2 b) { return __hfma2(a, b, __float2half2_rn(-0.0F)); }
inline __half2 __hmul2_rn(__half2 a, __half2 b) { return __hmul2(a, b); }
inline __half2 __habs2(__half2 a) {
  return emulator::same_bits<__half2>(emulator::same_bits<unsigned>(a) & 0x7fff7fff);
}
inline float __low2float(__half2 pair) { return pair.x; }
inline float __high2float(__half2 pair) { return pair.y; }
