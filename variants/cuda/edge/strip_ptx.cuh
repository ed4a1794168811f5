#pragma once

#include <cuda_fp16.h>

// What CUDA C++ cannot say in as few instructions. The plain versions are for the tests' emulator.
namespace voxpix::edge::detail {

__device__ inline unsigned bits_of(__half2 pair) { return reinterpret_cast<unsigned&>(pair); }
__device__ inline __half2 pair_of(unsigned bits) { return reinterpret_cast<__half2&>(bits); }

/// __byte_perm, where a selector of 8 + i also fills a byte with the sign of byte i.
__device__ inline unsigned permute(unsigned low, unsigned high, unsigned selectors) {
  unsigned bytes = 0;
#ifdef __CUDACC__
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(selectors));
#else
  for (int at = 0; at < 4; ++at, selectors >>= 4) {
    const unsigned byte = __byte_perm(low, high, selectors) & 0xff;
    bytes |= ((selectors & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * at;
  }
#endif
  return bytes;
}

/// The magnitudes on the two sides of a pixel.
struct Neighbours {
  int first;
  int second;
};

/// For each half in which a < b, sets that pixel's bar to the larger of `first` and `second` less
/// kTie. One comparison makes both predicates, and on sm_90 each branch becomes one predicated
/// instruction, which predicated PTX does not.
template <int kTie>
__device__ void set_bars_where_less(__half2 a, __half2 b, int2& bars, Neighbours low,
                                    Neighbours high) {
#ifdef __CUDACC__
  asm("{\n"
      ".reg .pred p, q;\n"
      ".reg .s32 s;\n"
      "setp.lt.f16x2 p|q, %2, %3;\n"
      "@!p bra low_done;\n"
      "add.s32 s, %5, %8;\n"
      "max.s32 %0, s, %4;\n"
      "low_done: @!q bra high_done;\n"
      "add.s32 s, %7, %8;\n"
      "max.s32 %1, s, %6;\n"
      "high_done:\n"
      "}"
      : "+r"(bars.x), "+r"(bars.y)
      : "r"(bits_of(a)), "r"(bits_of(b)), "r"(low.first), "r"(low.second), "r"(high.first),
        "r"(high.second), "n"(-kTie));
#else
  if (__low2float(a) < __low2float(b)) bars.x = max(low.first, low.second - kTie);
  if (__high2float(a) < __high2float(b)) bars.y = max(high.first, high.second - kTie);
#endif
}

}  // namespace voxpix::edge::detail
