#pragma once

#include <cmath>
#include <type_traits>

#include "cuda/warp.cuh"
#include "edge/gradient.hpp"

// Magnitudes and suppression in floats, which a GPU adds twice as fast as whole numbers. Every
// gradient is whole and below 2^18, so a float holds it exactly.
namespace voxpix::edge::detail {

struct FloatGradient {
  float x;
  float y;
};

/// An L1 magnitude, or an 8-bit L2 one: below 2^24.
template <Norm kNorm>
struct ShortMagnitude {
  static ShortMagnitude of(std::int64_t value) { return {static_cast<float>(value)}; }
  __device__ static ShortMagnitude of(FloatGradient g) {
    return {kNorm == Norm::l2 ? fmaf(g.x, g.x, g.y * g.y) : fabsf(g.x) + fabsf(g.y)};
  }

  __device__ float operator-(ShortMagnitude other) const { return high - other.high; }
  __device__ ShortMagnitude of_previous_lane() const { return {from_previous_lane(high)}; }
  __device__ ShortMagnitude of_next_lane() const { return {from_next_lane(high)}; }

  float high;
};

/// A 16-bit L2 magnitude has 37 bits, and is kept as `high` - kBias + `low`. Adding the bias rounds
/// `high` to a multiple of 2^14, and a fused multiply-add recovers exactly what that took off.
struct LongMagnitude {
  static constexpr float kBias = 0x1p37F;

  static LongMagnitude of(std::int64_t value) {
    constexpr std::int64_t kStep = 1 << 14;
    value = std::min(value, static_cast<std::int64_t>(kBias) - 1);  // still above every magnitude
    return {kBias + static_cast<float>(value - value % kStep), static_cast<float>(value % kStep)};
  }
  __device__ static LongMagnitude of(FloatGradient g) {
    const float first = fmaf(g.x, g.x, kBias), both = fmaf(g.y, g.y, first);
    return {both, fmaf(g.x, g.x, kBias - first) + fmaf(g.y, g.y, first - both)};
  }

  /// Both differences are exact, so their sum has the right sign, and is 0 only for equals.
  __device__ float operator-(LongMagnitude other) const {
    return (high - other.high) + (low - other.low);
  }
  __device__ LongMagnitude of_previous_lane() const {
    return {from_previous_lane(high), from_previous_lane(low)};
  }
  __device__ LongMagnitude of_next_lane() const {
    return {from_next_lane(high), from_next_lane(low)};
  }

  float high;
  float low;
};

template <class Pixel, Norm kNorm>
using FloatMagnitude = std::conditional_t<sizeof(Channel<Pixel>) == 2 && kNorm == Norm::l2,
                                          LongMagnitude, ShortMagnitude<kNorm>>;

/// By how much a pixel's magnitude exceeds one neighbour's on each line through it.
struct Leads {
  float horizontal, vertical, falling, rising;
};

/// `first` is over the neighbours above or to the left. Each test of the direction rounds only its
/// result, which keeps the sign. Leads are whole, so a half settles ties.
__device__ __forceinline__ bool is_maximum(FloatGradient g, const Leads& first,
                                           const Leads& second) {
  constexpr float kShallow = 1.0F * kTan22 / (1 << kTanBits);
  const bool is_horizontal = fmaf(fabsf(g.x), kShallow, -fabsf(g.y)) > 0;
  const bool is_vertical = fmaf(fabsf(g.x), kShallow + 2, -fabsf(g.y)) < 0;
  float lead =
      g.x * g.y < 0 ? fminf(first.rising, second.rising) : fminf(first.falling, second.falling);
  lead = is_vertical ? fminf(first.vertical, second.vertical + 0.5F) : lead;
  lead = is_horizontal ? fminf(first.horizontal, second.horizontal + 0.5F) : lead;
  return lead > 0;
}

}  // namespace voxpix::edge::detail
