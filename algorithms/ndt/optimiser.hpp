#pragma once

#include "ndt/motion.hpp"
#include "ndt/pivot.hpp"
#include "ndt/plan.hpp"
#include "ndt/trust_region.hpp"

// Trust-region Newton, coarse to fine. The CPU, the plain GPU port and every thread of the CUDA
// kernel run this one loop, each with an Executor that offers:
//   Sums                           indexed by Sum
//   evaluate(level, coarse, motion)  the Sums at that motion
//   first_fit(model)               the model's Step
namespace voxpix::ndt::detail {

// Lengths are in voxel sizes.
constexpr float kFirstRadius = 0.5F;
constexpr float kLargestRadius = 1;
constexpr float kShortestLever = 2;  // or a small cloud would spin sooner than shift
constexpr float kCoarseTolerance = 0.03F;
constexpr int kMostCoarseSteps = 25;

template <class AnySums>
struct Outcome {
  Motion motion;
  AnySums sums;
  int iterations;
  bool settled;
};

/// The score jumps as points cross from cell to cell, by enough to hide a short step's gain. So a
/// small difference is replaced by the integral of the gradient along the step.
template <class AnySums>
VOXPIX_HD float gain_of(const Step& step, const AnySums& before, const AnySums& after) {
  constexpr float kLargestJump = 0.02F;
  float integral = 0;
  VOXPIX_UNROLL
  for (int i = 0; i < 6; ++i) {
    integral += 0.5F * (before[kGradient + i] + after[kGradient + i]) * step.delta[i];
  }
  const float score = before[kScore];
  const float difference = after[kScore] - score;
  return std::fabs(difference) > kLargestJump * score ? difference : integral;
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
#pragma nv_exec_check_disable  // the plain port's Executor lives on the host
#endif
template <class Executor>
VOXPIX_HD auto optimise(Executor& executor, const Levels& levels, const Schedule& schedule,
                        const Pivot& pivot, const Motion& guess) {
  Outcome<typename Executor::Sums> best{guess.recentred(pivot.centre), {}, 0, false};
  for (int level = schedule.first_level; level <= schedule.last_level; ++level) {
    const bool coarse = level < schedule.last_level;
    const float size = levels.at[level].size;
    const float lever = std::fmax(pivot.lever, kShortestLever * size);
    const float tolerance = std::fmax(size * (coarse ? kCoarseTolerance : schedule.tolerance),
                                      float_spacing(best.motion.position));
    float radius = size * kFirstRadius;
    Motion trial = best.motion;
    Step step{};
    // One call of evaluate, since a kernel inlines each and its instruction cache is small.
    for (int steps = 0;; ++steps, ++best.iterations) {
      const auto sums = executor.evaluate(level, coarse, trial);
      const float gain = gain_of(step, best.sums, sums);
      if (steps > 0) radius = next_radius(radius, step, gain, size * kLargestRadius);
      if (steps == 0 || gain > 0) {
        best.motion = trial;
        best.sums = sums;
      }
      step = executor.first_fit(Model(best.sums, lever, radius));
      trial = best.motion.stepped(step.shift(), step.turn());
      best.settled = has_settled(step, radius, tolerance);
      if (best.settled || best.iterations == schedule.max_iterations) break;
      if (coarse && steps == kMostCoarseSteps) break;
    }
    // The next level checks this step for free; the last reports the pose that it scored.
    if (coarse && best.settled) best.motion = trial;
  }
  return best;
}

}  // namespace voxpix::ndt::detail
