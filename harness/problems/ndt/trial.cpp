#include "problems/ndt/trial.hpp"

#include <algorithm>
#include <deque>
#include <limits>

#include "generators/drive.hpp"
#include "problems/placed_buffer.hpp"
#include "problems/split.hpp"
#include "studies/studies.hpp"

namespace voxpix::harness {
namespace {

/// Each equal band of speed, from rest to the drive's fastest, gives up one more level.
int levels_for(StopAt rule, int available, double speed) {
  if (rule != StopAt::by_speed) return rule == StopAt::finest ? available : 1;
  return std::max(1, available - static_cast<int>(available * speed / datasets::kTopSpeed));
}

class NdtTrial final : public Trial {
 public:
  NdtTrial(const NdtInput& input, NdtJudge& judge, const VariantRow<NdtFactory>& row,
           const NdtSetup& setup, Placement placement)
      : input_(input),
        judge_(judge),
        variant_(row.variant),
        pcl_(setup.pcl),
        builds_map_(placement != Placement::resident),
        solves_(input.solves()),
        registration_(row.make(setup)) {
    const auto place = [&](const PaddedPoints& points) {
      PlacedBuffer& buffer = buffers_.emplace_back(bytes_of(points), placement, variant_.processor,
                                                   setup.execution.stream);
      buffer.write(points.data());
      return PointView{buffer.as<float>(), points.size(), sizeof points[0], buffer.memory()};
    };
    target_ = place(input.target);
    for (const PaddedPoints& source : input.sources) sources_.push_back(place(source));
    if (!builds_map_) registration_.set_target(target_);
  }

  void poison() override {
    constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
    best_.pose.translation().setConstant(kNan);
    best_.score = kNan;
    hypotheses_.assign(solves_.size(), {best_.pose, kNan, 0});
    std::fill(solves_.begin(), solves_.end(), Solve{Pose::Identity(), 0, hypotheses_[0], {}});
    if (builds_map_) registration_.set_target({});
  }

  void run() override {
    if (builds_map_) registration_.set_target(target_);
    switch (input_.task) {
      case Task::evaluate:
        best_.score = registration_.evaluate(sources_[0], input_.guesses[0]).score;
        return;
      case Task::search:
        best_ = registration_.search(sources_[0], input_.guesses, &hypotheses_);
        return;
      case Task::drive:
        return drive();
      default:
        for (std::size_t at = 0; at < solves_.size(); ++at) solve(at, input_.guesses[at], 0);
    }
  }

  Verdict verify() override {
    for (std::size_t at = 0; input_.task == Task::search && at < solves_.size(); ++at) {
      solves_[at] = {input_.guesses[at], 0, hypotheses_[at], {}};
    }
    Verdict verdict =
        judge_.judge(variant_.role, registration_.engine().parameters, solves_, best_);
    if (variant_.name == "pcl" && input_.task == Task::align) {
      verdict.accuracy.insert({{"pcl_step_m", pcl_.step}, {"pcl_epsilon", pcl_.epsilon}});
    }
    if (const auto* split =
            dynamic_cast<const detail::Splitting*>(registration_.engine().solver.get())) {
      report_loads(split->loads(), verdict);
    }
    return verdict;
  }

  /// A point is counted with one voxel, and a solve's evaluations before its last as samples.
  Work work() const override {
    constexpr double kBytesAScore = 16 + 36, kOperationsAScore = 200, kOperationsATally = 24;
    const auto levels = static_cast<double>(registration_.engine().parameters.voxel_sizes.size());
    Work work;
    for (std::size_t at = 0; at < solves_.size(); ++at) {
      const double points = sources_[input_.frame_of(at)].size;
      const double sample =
          variant_.role == Role::peer ? points : ndt::detail::Sample(points, true).size;
      const double scores = points + sample * solves_[at].end.iterations;
      work.bytes += kBytesAScore * scores;
      work.operations += kOperationsAScore * scores;
    }
    for (const PlacedBuffer& buffer : buffers_) work.link_bytes += buffer.bytes();
    if (builds_map_) {
      work.bytes += bytes_of(input_.target);
      work.operations += kOperationsATally * levels * target_.size;
    }
    return work;
  }

 private:
  void solve(std::size_t at, const Pose& guess, int levels) {
    best_ = registration_.align(sources_[input_.frame_of(at)], guess, levels);
    solves_[at] = {guess, levels, {best_.pose, best_.score, best_.iterations}, best_.status};
  }

  /// As a vehicle without odometry would: each guess repeats the last frame's motion.
  void drive() {
    const auto available = static_cast<int>(registration_.engine().parameters.voxel_sizes.size());
    Pose last = input_.guesses[0];
    Pose motion = Pose::Identity();
    for (std::size_t at = 0; at < solves_.size(); ++at) {
      const double speed = motion.translation().norm() / datasets::kFrameSeconds;
      solve(at, last * motion, levels_for(input_.stop_at, available, speed));
      motion = last.inverse() * best_.pose;
      last = best_.pose;
    }
  }

  const NdtInput& input_;
  NdtJudge& judge_;
  const Variant& variant_;
  PclSettings pcl_;
  bool builds_map_;
  std::deque<PlacedBuffer> buffers_;
  PointView target_;
  std::vector<PointView> sources_;
  ndt::Result best_;
  std::vector<ndt::Hypothesis> hypotheses_;
  std::vector<Solve> solves_;
  ndt::Registration registration_;
};

}  // namespace

std::unique_ptr<Trial> make_ndt_trial(const NdtInput& input, NdtJudge& judge,
                                      const VariantRow<NdtFactory>& row, const NdtSetup& setup,
                                      Placement placement) {
  return std::make_unique<NdtTrial>(input, judge, row, setup, placement);
}

}  // namespace voxpix::harness
