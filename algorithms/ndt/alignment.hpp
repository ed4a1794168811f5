#pragma once

#include "ndt/assessment.hpp"
#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

/// The steps from one source and some guesses to a judged pose. Its arguments have been checked.
/// Poses are in the map's own frame.
class Alignment {
 public:
  /// The steps that a solve may take near its start.
  static constexpr int kMaxNearSteps = 15;

  Alignment(Engine& engine, const Cloud& source)
      : engine_(engine), target_(engine.target()), source_(source) {}

  Pose to_local(const Pose& pose) const { return target_.frame.to_local(pose); }
  Result to_world(const Assessment& found) const;

  /// It has its exact size after the first solve.
  PointView source() const { return source_.points; }
  const Parameters& parameters() const { return engine_.parameters; }

  Schedule coarse_to_fine() const;
  Schedule finest_only(int max_steps) const;

  /// All at once. The solutions last until the next solve.
  const std::vector<Solution>& solve(const Schedule& schedule, const Pose* guesses,
                                     std::size_t count, bool checks = true);
  Assessment assess(const Solution& solution) const;
  Assessment solve_and_assess(const Schedule& schedule, const Pose& guess);

  /// Assesses the guess that ends with the highest score, and looks further. `guesses` are in the
  /// world.
  Assessment search(const std::vector<Pose>& guesses, std::vector<Hypothesis>* hypotheses);

  /// A doubtful pose costs further solves, all at once at the finest level. They start from both
  /// sides of each soft direction, to see if it is weak, and from `guess`, since coarse voxels can
  /// lead away from a good one.
  void look_further(Assessment& found, const Pose* guess = nullptr);

 private:
  double gap(const Pose& first, const Pose& second) const;
  bool is_second_peak(const Assessment& other, const Pose& start, const Assessment& found) const;
  bool is_better(const Assessment& other, const Assessment& found) const;

  Engine& engine_;
  const Engine& target_;
  Cloud source_;
  int level_ = 0;  // at which the last solve ended
  Counts counts_;
};

/// Throws InvalidArgument unless `engine` can solve against that map.
void share_map(Engine& engine, std::shared_ptr<const Map> map);

}  // namespace voxpix::ndt::detail
