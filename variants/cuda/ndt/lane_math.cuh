#pragma once

#include "cuda/warp.cuh"
#include "ndt/rotation_centre.hpp"
#include "ndt/trust_region.hpp"

// The optimiser's small serial jobs, done by a warp at once. All of its lanes must call each.
namespace voxpix::ndt::detail {

static_assert(kSumCount == kWarpSize && Model::kDampings == kWarpSize &&
              RotationCentre::kProbes == kWarpSize);

/// A Linearisation in one register: lane i holds sum i.
struct LaneLinearisation {
  float mine;

  __device__ __forceinline__ float operator[](int index) const {
    return __shfl_sync(kAllLanes, mine, index);
  }
};

/// Each round, a lane hands its partner half of the sums that it still holds, so 32 totals take
/// 31 shuffles instead of 160.
__device__ __forceinline__ LaneLinearisation sum_over_warp(Linearisation<float>& sums) {
#pragma unroll
  for (int half = kWarpSize / 2; half > 0; half /= 2) {
    const bool upper = (lane_index() & half) != 0;
#pragma unroll
    for (int i = 0; i < kWarpSize / 2; ++i) {
      if (i >= half) continue;
      const float kept = upper ? sums[i + half] : sums[i];
      sums[i] = kept + __shfl_xor_sync(kAllLanes, upper ? sums[i] : sums[i + half], half);
    }
  }
  return {sums[0]};
}

/// Model::solve_step, with a damping on each lane.
__device__ __forceinline__ Step solve_step_by_warp(const Model& model) {
  Step step;
  const unsigned fitting = __ballot_sync(kAllLanes, model.try_damping(lane_index(), step));
  if (fitting == 0) return {};
  const int first = __ffs(fitting) - 1;
#pragma unroll
  for (float& delta : step.delta) delta = __shfl_sync(kAllLanes, delta, first);
  step.length = __shfl_sync(kAllLanes, step.length, first);
  step.gain = __shfl_sync(kAllLanes, step.gain, first);
  step.damped = first != 0;
  return step;
}

/// The upper median of the lanes in `valid`, which is not empty.
__device__ __forceinline__ float median_of_lanes(float value, unsigned valid) {
  if ((valid >> lane_index() & 1) == 0) value = INFINITY;
  int smaller = 0;
#pragma unroll
  for (int other = 0; other < kWarpSize; ++other)
    smaller += __shfl_sync(kAllLanes, value, other) < value;
  value = smaller <= __popc(valid) / 2 ? value : -INFINITY;
#pragma unroll
  for (int half = kWarpSize / 2; half > 0; half /= 2) {
    value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, half));
  }
  return value;
}

/// find_rotation_centre, with a probe on each lane.
__device__ __forceinline__ RotationCentre find_rotation_centre_by_warp(const PointView& source) {
  Float3 p;
  const unsigned valid = __ballot_sync(kAllLanes, probe_point(source, lane_index(), p));
  if (valid == 0) return {};
  const Float3 centre{median_of_lanes(p.x, valid), median_of_lanes(p.y, valid),
                      median_of_lanes(p.z, valid)};
  return {centre, sqrtf(median_of_lanes(dot(p - centre, p - centre), valid))};
}

}  // namespace voxpix::ndt::detail
