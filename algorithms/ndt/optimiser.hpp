#pragma once

#include "ndt/motion.hpp"
#include "ndt/plan.hpp"
#include "ndt/rotation_centre.hpp"
#include "ndt/trust_region.hpp"

// Trust-region Newton, coarse to fine. The CPU, the plain GPU port and every thread of the CUDA
// kernel run this one loop, each with a Reduction that offers:
//   evaluate(level, coarse, motion)  the Linearisation at that motion
//   solve_step(model)                the model's Step
namespace voxpix::ndt::detail {

// Lengths are in voxel sizes.
constexpr float kFirstRadius = 0.5F;
constexpr float kMaxRadius = 1;
constexpr float kMinRotationScale = 2;  // or a small cloud would spin sooner than shift
constexpr float kCoarseTolerance = 0.03F;
constexpr int kMaxCoarseSteps = 25;

template <class AnyLinearisation>
struct Outcome {
  Motion motion;
  AnyLinearisation sums;
  int iterations;
  bool settled;
};

/// The score jumps as points cross from cell to cell, by enough to hide a short step's gain. So a
/// small difference is replaced by the integral of the gradient along the step.
template <class AnyLinearisation>
VOXPIX_HD float gain_of(const Step& step, const AnyLinearisation& before,
                        const AnyLinearisation& after) {
  constexpr float kMaxJump = 0.02F;
  float integral = 0;
  VOXPIX_UNROLL
  for (int i = 0; i < 6; ++i) {
    integral += 0.5F * (before[kGradient + i] + after[kGradient + i]) * step.delta[i];
  }
  const float score = before[kScore];
  const float difference = after[kScore] - score;
  return std::fabs(difference) > kMaxJump * score ? difference : integral;
}

VOXPIX_HD float next_radius(float radius, const Step& step, float gain, float largest) {
  if (gain > 0.6F * step.gain) return std::fmin(std::fmax(radius, 2 * step.length), largest);
  return gain > 0.1F * step.gain ? radius : 0.4F * step.length;
}

/// How far apart neighbouring floats lie near a position, at most. No shorter step can be taken.
VOXPIX_HD float float_spacing(const Float3& position) {
  return 0x1p-23F * (std::fabs(position.x) + std::fabs(position.y) + std::fabs(position.z));
}

/// A damped step can be short far from any peak, so it counts only once the radius has closed in.
VOXPIX_HD bool has_settled(const Step& step, float radius, float tolerance) {
  return step.length == 0 ||
         (step.length <= tolerance && (!step.damped || radius <= 2 * tolerance));
}

#ifdef __CUDACC__
#pragma nv_exec_check_disable  // the plain port's Reduction lives on the host
#endif
template <class Reduction>
VOXPIX_HD auto optimise(Reduction& reduction, const Levels& levels, const Schedule& schedule,
                        const RotationCentre& centre, const Motion& guess) {
  Outcome<decltype(reduction.evaluate(0, false, guess))> best{
      guess.recentred(centre.point), {}, 0, false};
  for (int level = schedule.first_level; level <= schedule.last_level; ++level) {
    const bool coarse = level < schedule.last_level;
    const float size = levels.at[level].size;
    const float rotation_scale = std::fmax(centre.rotation_scale, kMinRotationScale * size);
    const float tolerance = std::fmax(size * (coarse ? kCoarseTolerance : schedule.tolerance),
                                      float_spacing(best.motion.position));
    float radius = size * kFirstRadius;
    Motion trial = best.motion;
    Step step{};
    // One call of evaluate, since a kernel inlines each and its instruction cache is small.
    for (int steps = 0;; ++steps, ++best.iterations) {
      const auto sums = reduction.evaluate(level, coarse, trial);
      const float gain = gain_of(step, best.sums, sums);
      if (steps > 0) radius = next_radius(radius, step, gain, size * kMaxRadius);
      if (steps == 0 || gain > 0) {
        best.motion = trial;
        best.sums = sums;
      }
      step = reduction.solve_step(Model(best.sums, rotation_scale, radius));
      trial = best.motion.stepped(step.shift(), step.turn());
      best.settled = has_settled(step, radius, tolerance);
      if (best.settled || best.iterations == schedule.max_iterations) break;
      if (coarse && steps == kMaxCoarseSteps) break;
    }
    // The next level checks this step for free; the last reports the pose that it scored.
    if (coarse && best.settled) best.motion = trial;
  }
  return best;
}

}  // namespace voxpix::ndt::detail
