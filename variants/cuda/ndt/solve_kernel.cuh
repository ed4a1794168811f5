#pragma once

#include "cuda/ndt/grid_reduce.cuh"
#include "cuda/ndt/score_point.cuh"

namespace voxpix::ndt::detail {

/// Every warp that works on a guess gets the same sums, bit for bit, and so takes the same steps
/// without being told.
template <class Loads, int kCells>
struct GridReduction {
  __device__ __forceinline__ LaneLinearisation evaluate(int level, bool coarse,
                                                        const Motion& motion) {
    const Rotation<float> rotation = motion.rotation();
    const Sample sample(task.source.size, coarse);
    // Warps are dealt round the blocks, so that a small sample still spreads over them all.
    const int blocks = grid.blocks();
    const unsigned first = (warp_in_block() * blocks + (blocks > 1 ? blockIdx.x : 0)) * kWarpSize;
    Linearisation<float> sums{};
    unsigned dropped = 0;
    for (unsigned index = first + lane_index(); index < sample.size; index += blocks * blockDim.x) {
      const float* xyz = task.source[sample[index]];
      const Float3 point{__ldg(xyz), __ldg(xyz + 1), __ldg(xyz + 2)};
      if (is_usable(point)) {
        score_point<Loads, kCells>(loads, task.map, level, task.levels.at[level], motion.position,
                                   rotation * (point - centre), sums);
      } else {
        ++dropped;
      }
    }
    sums[kDroppedLow] = dropped % kDroppedRadix;
    sums[kDroppedHigh] = dropped / kDroppedRadix;
    return grid.sum(sum_over_warp(sums));
  }

  __device__ __forceinline__ static Step solve_step(const Model& model) {
    return solve_step_by_warp(model);
  }

  const SolveTask& task;
  const Loads& loads;
  Float3 centre;
  GridReduce& grid;
};

/// One guess gets the whole grid, and many get a block each.
template <class Loads, int kCells, int kMaxBlock>
__global__ void __launch_bounds__(kMaxBlock)
    solve(const __grid_constant__ SolveArguments arguments, const __grid_constant__ Loads loads) {
  __shared__ GridReduce::Shared shared;
  const SolveTask& task = arguments.task;
  const bool alone = arguments.guesses == nullptr;
  const bool reports = blockIdx.x == 0 && threadIdx.x == 0;
  const unsigned guess_index = alone ? 0 : blockIdx.x;
  const Motion guess = alone ? arguments.only_guess : arguments.guesses[guess_index];
  for (unsigned word = blockIdx.x * blockDim.x + threadIdx.x; word < arguments.stale_words;
       word += gridDim.x * blockDim.x) {
    arguments.next_exchange.words[word] = 0;
  }

  GridReduce grid(shared, arguments.exchange, alone ? gridDim.x : 1);
  const RotationCentre centre = grid.broadcast([&] {
    return task.centre_is_given ? task.centre : find_rotation_centre_by_warp(task.source);
  });
  if (reports) {
    arguments.report->centre = centre;
    arguments.report->map = *task.map.counters;
  }

  GridReduction<Loads, kCells> reduction{task, loads, centre.point, grid};
  const auto best = optimise(reduction, task.levels, task.schedule, centre, guess);

  if (blockIdx.x != guess_index || warp_in_block() != 0) return;
  Outcome<Linearisation<float>>& outcome = arguments.outcomes[guess_index];
  outcome.sums[lane_index()] = best.sums.mine;
  if (lane_index() == 0) {
    outcome.motion = best.motion;
    outcome.iterations = best.iterations;
    outcome.settled = best.settled;
  }
  if (!alone) return;
  __threadfence_system();
  __syncwarp();
  if (reports) arguments.report->done = true;
}

}  // namespace voxpix::ndt::detail
