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
    const Sample sample(source.size, coarse);
    Linearisation<float> sums{};
    unsigned dropped = 0;
    for (unsigned index = grid.thread(); index < sample.size; index += grid.threads()) {
      const Float3 point = load(sample[index]);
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

  /// Each lane of the first block gets one total of each half of the PlaneSums.
  __device__ __forceinline__ void sum_planes(const Motion& motion, float& fit, float& facing) {
    const Rotation<float> rotation = motion.rotation();
    const Sample sample = plane_sample(source.size);
    const int level = task.schedule.last_level;
    PlaneSums<float> sums{};
    for (unsigned at = grid.thread(); at < sample.size; at += grid.threads()) {
      const Float3 point = load(sample[at]);
      if (!is_usable(point)) continue;
      check_point(loads, task.map, level, task.levels.at[level], motion.position,
                  rotation * (point - centre), sums);
    }
    fit = sum_over_warp(sums.fit).mine;
    facing = sum_over_warp(sums.facing).mine;
    grid.finish(fit, facing);
  }

  __device__ __forceinline__ Float3 load(unsigned index) const {
    const float* xyz = source[index];
    return {__ldg(xyz), __ldg(xyz + 1), __ldg(xyz + 2)};
  }

  const SolveTask& task;
  const Loads& loads;
  PointView source;
  Float3 centre;
  GridReduce& grid;
};

/// Each guess gets an equal group of the grid's blocks.
template <class Loads, int kCells, int kMaxBlock>
__global__ void __launch_bounds__(kMaxBlock)
    solve(const __grid_constant__ SolveArguments arguments, const __grid_constant__ Loads loads) {
  __shared__ GridReduce::Shared shared;
  const SolveTask& task = arguments.task;
  for (unsigned word = blockIdx.x * blockDim.x + threadIdx.x; word < arguments.stale_words;
       word += gridDim.x * blockDim.x) {
    arguments.next_exchange.words[word] = 0;
  }
  PointView source = task.source.points;
  if (task.source.size_on_device != nullptr) source.size = *task.source.size_on_device;
  // As many blocks work as if the host had known the size, so that the bits are the same.
  const unsigned group = gridDim.x / arguments.guess_count;
  const unsigned wanted = (static_cast<unsigned>(source.size) + blockDim.x - 1) / blockDim.x;
  const unsigned blocks = max(min(group, wanted), 1U);
  const unsigned guess_index = blockIdx.x / group;
  const unsigned rank = blockIdx.x - guess_index * group;
  if (rank >= blocks) return;

  const Motion guess =
      arguments.guesses == nullptr ? arguments.only_guess : arguments.guesses[guess_index];
  const unsigned offset = group > 1 ? guess_index * Exchange::size_for(group) : 0;
  GridReduce grid(shared, {arguments.exchange.words + offset}, blocks, rank);
  const RotationCentre centre = grid.broadcast([&] {
    return task.centre_is_given || source.size == 0 ? task.centre
                                                    : find_rotation_centre_by_warp(source);
  });
  SolveReport& report = *arguments.report;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    const MapCounters& map = *task.map.counters;
    report.centre = centre;
    report.counts = {source.size, 0, map.dropped, map.voxels[task.schedule.last_level]};
  }

  GridReduction<Loads, kCells> reduction{task, loads, source, centre.point, grid};
  const auto best = optimise(reduction, task.levels, task.schedule, centre, guess);
  float fit = 0, facing = 0;
  if (task.checks) reduction.sum_planes(best.motion, fit, facing);

  if (rank != 0 || warp_in_block() != 0) return;
  Outcome<Linearisation<float>>& outcome = arguments.outcomes[guess_index];
  outcome.sums[lane_index()] = best.sums.mine;
  if (lane_index() == 0) {
    outcome.motion = best.motion;
    outcome.iterations = best.iterations;
    outcome.settled = best.settled;
  }
  if (arguments.guess_count > kMaxCheckedGuesses) return;
  report.planes[guess_index].fit[lane_index()] = fit;
  report.planes[guess_index].facing[lane_index()] = facing;
  __threadfence_system();
  __syncwarp();
  if (lane_index() == 0) report.done[guess_index] = true;
}

}  // namespace voxpix::ndt::detail
