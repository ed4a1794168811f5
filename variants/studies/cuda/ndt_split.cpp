#include <deque>

#include "cuda/ndt/solver.hpp"
#include "studies/cuda/share.hpp"
#include "studies/studies.hpp"

namespace voxpix::ndt::detail {
namespace {

/// One GPU's whole map and its part of the source. That GPU must be current when it is made.
struct Share {
  Share(const Parameters& parameters, int block)
      : map(queue, parameters), solver(queue, parameters.neighbours, block) {}

  device::OwnedStream stream = device::make_stream();
  std::shared_ptr<device::Queue> queue =
      std::make_shared<device::Queue>(Execution{Backend::cuda, 1, 0, stream.get()});
  CudaMap map;
  CudaSolver solver;
  std::vector<float> gathered;
  PointBuffer source{*queue};
  PointView points;
};

/// The map, the solver and the optimiser's Reduction in one, since all three work on the shares.
class CudaSplit final : public VoxelMap, public Solver, public voxpix::detail::Splitting {
 public:
  CudaSplit(const Parameters& parameters, int block, const voxpix::detail::Split& split)
      : rule_(split.rule) {
    voxpix::detail::check_devices(split.devices);
    for (const int ordinal : split.devices) {
      const device::ScopedDevice scope(ordinal);
      shares_.emplace_back(parameters, block);
    }
  }

  void build(PointView target) override {
    voxpix::detail::check_can_split(target.memory);
    for (Share& share : shares_) share.map.build(target);
  }

  Counts solve(const VoxelMap& /*itself*/, const Job& job) override {
    const PointView source = job.source.points;
    voxpix::detail::check_can_split(source.memory);
    centre_ = find_rotation_centre(source);
    partition_.divide(source, rule_, shares_.size());
    for (std::size_t index = 0; index < shares_.size(); ++index) {
      Share& share = shares_[index];
      share.gathered.resize(3 * loads()[index]);
      const MutablePointView gathered{share.gathered.data(), loads()[index]};
      partition_.gather(source, index, gathered);
      share.points = gathered;
    }
    for_each_share([](Share& share) { share.points = share.source.on_device(share.points); });
    const Levels& levels = shares_.front().map.levels();
    for (std::size_t guess = 0; guess < job.count; ++guess) {
      const auto end =
          optimise(*this, levels, job.schedule, centre_, to_motion(job.guesses[guess]));
      job.solutions[guess] = to_solution(end, centre_);
      if (job.checks) job.solutions[guess].planes = sum_planes(job.schedule.last_level, end.motion);
    }
    counts_.source_size = source.size;
    return counts_;
  }

  /// Every level scores all points: a sample of each share would weigh the small shares too much.
  Linearisation<float> evaluate(int level, bool /*coarse*/, const Motion& motion) {
    launch(level, motion, false);
    Linearisation<float> totals{};
    counts_ = {};
    for_each_share([&](Share& share) {
      const std::size_t dropped = counts_.source_dropped;
      counts_ = share.solver.wait();
      counts_.source_dropped += dropped;
      for (int sum = 0; sum < kSumCount; ++sum) totals[sum] += share.solver.outcome(0).sums[sum];
    });
    return totals;
  }

  static Step solve_step(const Model& model) { return model.solve_step(); }

 private:
  void launch(int level, const Motion& motion, bool checks) {
    for_each_share([&](Share& share) {
      *share.solver.room_for_guesses(1) = motion.recentred(-1.0F * centre_.point);
      share.solver.launch({{share.points},
                           share.map.view(),
                           share.map.levels(),
                           {level, level, 0, 1},
                           checks,
                           true,
                           centre_});
    });
  }

  Planes sum_planes(int level, const Motion& motion) {
    launch(level, motion, true);
    PlaneSums<float> totals{};
    for_each_share([&](Share& share) {
      share.solver.wait();
      // Each share takes its own sample, whose every point stands for a stride of them.
      totals.add(share.solver.planes(0), plane_sample(share.points.size).stride);
    });
    return to_planes(totals);
  }

  template <class Action>
  void for_each_share(const Action& action) {
    for (Share& share : shares_) {
      const auto call = share.queue->begin_call();
      if (share.points.size > 0) action(share);
    }
  }

  voxpix::detail::SplitRule rule_;
  std::deque<Share> shares_;
  RotationCentre centre_{};
  Counts counts_;
};

}  // namespace

Engine make_cuda_split(const Parameters& parameters, const Execution& execution,
                       const voxpix::detail::Split& split) {
  const auto both = std::make_shared<CudaSplit>(parameters, execution.block, split);
  return {parameters, execution, both, both};
}

}  // namespace voxpix::ndt::detail
