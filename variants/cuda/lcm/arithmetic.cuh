#pragma once

#include "cuda/lcm/lanes.cuh"
#include "cuda/ptx.cuh"

namespace voxpix::lcm::detail {

/// Integers enter float arithmetic in this unit. Scaling by a power of two changes no rounding.
constexpr float kUnit = 0x1p-27F;

/// (integer * factor) * kUnit + addend, with no conversion: the bits of an integer below 2^24, read
/// as a float, are that integer times 2^-149.
__device__ __forceinline__ float scaled(Word integer, float factor = 1, float addend = 0) {
  return device::fma_keeping_denormals(__uint_as_float(integer), factor * 0x1p122F, addend);
}

/// The correctly rounded quotient, without the range checks of a general division.
///
/// One correction by the exact remainder leaves an error below 2^-20 of a unit in the last place.
/// A sum of 8-bit pixels is an integer below 2^16, which keeps the true quotient at least 2^-17
/// units from any rounding boundary. Larger sums first need the reciprocal to full precision.
template <class Pixel>
__device__ __forceinline__ float divide_by_sum(float numerator, float sum) {
  float reciprocal = device::rough_reciprocal(sum);
  if (sizeof(Pixel) > 1) reciprocal = fmaf(fmaf(-sum, reciprocal, 1), reciprocal, reciprocal);
  const float quotient = __fmul_rn(numerator, reciprocal);
  return fmaf(fmaf(-sum, quotient, numerator), reciprocal, quotient);
}

}  // namespace voxpix::lcm::detail
