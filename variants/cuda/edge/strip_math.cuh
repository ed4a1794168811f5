#pragma once

#include <voxpix/edge_types.hpp>

#include "common/host_device.hpp"
#include "cuda/edge/strip_ptx.cuh"
#include "cuda/warp.cuh"

// Sobel and suppression for a lane's eight pixels. Pair i holds pixels i and i + 4, so the
// neighbours of a pair are a pair too. Every value is an integer below 2^11 times kUnit, which half
// precision holds exactly.
namespace voxpix::edge::detail {

constexpr int kLanePixels = 8;
constexpr int kPairs = kLanePixels / 2;
constexpr float kUnit = 0x1p-10F;

/// Pixels 0, 1, 4, 5 and pixels 2, 3, 6, 7, a byte each.
using PairedBytes = uint2;

/// (gx + gy) / 2 and (gx - gy) / 2: the gradient along the two diagonals.
struct Gradients {
  __half2 falling[kPairs];
  __half2 rising[kPairs];
};

/// The high pixel of `left` and the low pixel of `right`.
__device__ inline __half2 straddle(__half2 left, __half2 right) {
  return pair_of(permute(bits_of(left), bits_of(right), 0x5432));
}

/// Sobel's kernels are a 2×2 box sum followed by a difference across each diagonal, which takes
/// four additions a pixel.
class RollingSobel {
 public:
  /// Takes the next row. From the third on, returns the gradients of the row before it.
  __device__ Gradients push(PairedBytes bytes) {
    // A byte is a subnormal half as it stands: its value times 2^-24.
    const __half2 p0 = pair_of(bytes.x & 0x00ff00ff);
    const __half2 p2 = pair_of(bytes.y & 0x00ff00ff);
    const __half2 p4 = straddle(p0, from_next_lane(p0));
    const __half2 scale = __float2half2_rn(kUnit * 0x1p24F);
    const __half2 p1 = __hmul2_rn(pair_of(permute(bytes.x, 0, 0x4341)), scale);
    const __half2 p3 = __hmul2_rn(pair_of(permute(bytes.y, 0, 0x4341)), scale);
    const __half2 sums[kPairs] = {__hfma2(p0, scale, p1), __hfma2(p2, scale, p1),
                                  __hfma2(p2, scale, p3), __hfma2(p4, scale, p3)};

    __half2 boxes[kPairs + 1];
    VOXPIX_UNROLL
    for (int i = 0; i < kPairs; ++i) {
      boxes[i + 1] = __hadd2(sums[i], sums_[i]);
      sums_[i] = sums[i];
    }
    boxes[0] = straddle(from_previous_lane(boxes[kPairs]), boxes[kPairs]);

    Gradients gradients;
    VOXPIX_UNROLL
    for (int i = 0; i < kPairs; ++i) {
      gradients.falling[i] = __hsub2(boxes[i + 1], boxes_[i]);
      gradients.rising[i] = __hsub2(boxes_[i + 1], boxes[i]);
    }
    VOXPIX_UNROLL
    for (int i = 0; i <= kPairs; ++i) boxes_[i] = boxes[i];
    return gradients;
  }

 private:
  __half2 sums_[kPairs] = {};       // of each pixel and its right neighbour, in the last row
  __half2 boxes_[kPairs + 1] = {};  // box i lies between pairs i - 1 and i, in the last two rows
};

/// What one step of the integer magnitude is worth in `excess`. It keeps every magnitude below 1.
constexpr float magnitude_unit(Norm norm) {
  return norm == Norm::l2 ? kUnit * kUnit / 2 : kUnit / 2;
}

/// By how much the magnitude of a pixel exceeds `threshold`, or 0. That is exact, since no sum
/// needs more than 22 bits, and the clamp costs no instruction. It also applies the threshold: an
/// excess of 0 beats no neighbour, and a greater one compares as its magnitude does.
template <Norm kNorm>
__device__ float excess(const Gradients& gradients, int pixel, float threshold) {
  const __half2 u = gradients.falling[pixel % kPairs];
  const __half2 v = gradients.rising[pixel % kPairs];
  const auto pick = [=](__half2 pair) {
    return pixel < kPairs ? __low2float(pair) : __high2float(pair);
  };
  if constexpr (kNorm == Norm::l2) {
    return __saturatef(fmaf(pick(u), pick(u), fmaf(pick(v), pick(v), -threshold)));
  } else {
    const __half2 sum = __hadd2(__habs2(__hadd2(u, v)), __habs2(__hsub2(u, v)));
    return __saturatef(fmaf(pick(sum), 0.5F, -threshold));
  }
}

/// The excesses of pixels -1 to 8 of a row, as their bits, which order as the floats do.
struct Excesses {
  int bits[kLanePixels + 2];

  __device__ int& operator[](int pixel) { return bits[pixel + 1]; }
  __device__ int operator[](int pixel) const { return bits[pixel + 1]; }
};

/// Makes the two sides of `less < more` for |across| < tan 22.5° × |along|. The tangent is split so
/// that the first product is exact wherever the test is close. For every 8-bit gradient this agrees
/// with cv::Canny's fixed-point tangents.
struct WithinSector {
  __device__ WithinSector(__half2 along, __half2 across)
      : less(__hfma2(__habs2(along), __float2half2_rn(-53.0F / 128), __habs2(across))),
        more(__hmul2(__habs2(along), __float2half2_rn(0.41421356F - 53.0F / 128))) {}

  __half2 less;
  __half2 more;
};

/// A byte of 255 for each negative number, and of 0 for the others.
__device__ inline uint2 sign_bytes(const int (&signs)[kLanePixels]) {
  const auto four = [](const int* s) {
    return permute(permute(s[0], s[1], 0xfb), permute(s[2], s[3], 0xfb), 0x5410);
  };
  return {four(signs), four(signs + 4)};
}

/// A byte of 255 for each pixel that survives.
__device__ inline uint2 suppress(const Gradients& gradients, const Excesses& above,
                                 const Excesses& level, const Excesses& below) {
  int signs[kLanePixels];
  VOXPIX_UNROLL
  for (int i = 0; i < kPairs; ++i) {
    const int j = i + kPairs;
    const __half2 u = gradients.falling[i];
    const __half2 v = gradients.rising[i];
    const WithinSector falling(u, v);
    const WithinSector rising(v, u);

    // The bar to clear: that of a vertical gradient, unless another direction applies.
    int2 bars = {max(above[i], below[i] - 1), max(above[j], below[j] - 1)};
    set_bars_where_less<1>(pair_of(0), __hmul2(u, v), bars, {level[i - 1], level[i + 1]},
                           {level[j - 1], level[j + 1]});
    set_bars_where_less<0>(falling.less, falling.more, bars, {above[i - 1], below[i + 1]},
                           {above[j - 1], below[j + 1]});
    set_bars_where_less<0>(rising.less, rising.more, bars, {above[i + 1], below[i - 1]},
                           {above[j + 1], below[j - 1]});
    signs[i] = bars.x - level[i];
    signs[j] = bars.y - level[j];
  }
  return sign_bytes(signs);
}

/// A bit for each byte of 255. As signed bytes those are -1, so the weights are negative too.
__device__ inline int byte_bits(uint2 bytes) {
  return __dp4a(static_cast<int>(bytes.x), static_cast<int>(0xf8fcfeff),
                __dp4a(static_cast<int>(bytes.y), static_cast<int>(0x80c0e0f0), 0));
}

}  // namespace voxpix::edge::detail
