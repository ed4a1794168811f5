#pragma once

#include <memory>
#include <vector>

#include <voxpix/execution.hpp>
#include <voxpix/ndt_types.hpp>
#include <voxpix/point_view.hpp>

#include "ndt/assessment.hpp"

namespace voxpix::ndt::detail {

/// One way of computing NDT. The public calls are Registration's; they check the arguments and
/// judge the outcome, so that a variant only builds and solves.
class Engine {
 public:
  explicit Engine(const Parameters& parameters);
  virtual ~Engine() = default;

  void set_target(PointView target);
  void set_stopping(int max_iterations, double tolerance);
  Result align(PointView source, const Pose& guess, int levels = 0);
  Result search(PointView source, const std::vector<Pose>& guesses,
                std::vector<Hypothesis>* hypotheses = nullptr);
  Evaluation evaluate(PointView source, const Pose& pose);
  /// Judges a pose that another solver settled on.
  Result inspect(PointView source, const Pose& pose);

  /// Those in effect: a variant that has only one neighbour rule uses it whatever it was asked.
  const Parameters& parameters() const { return parameters_; }

 protected:
  struct Job {
    PointView source;
    Schedule schedule;
    const Pose* guesses;
    Solution* solutions;  // all but the first with the highest score need only what set_end sets
    std::size_t count;
  };

  /// Neither is given an empty cloud.
  virtual void build(PointView target) = 0;
  virtual Counts solve(const Job& job) = 0;

  Parameters parameters_;
  const Levels levels_;

 private:
  Schedule schedule(int first_level, int last_level, int max_iterations) const;
  Assessment run(PointView source, const Pose* guesses, std::size_t count,
                 const Schedule& schedule);
  Assessment solve_finest(PointView source, const Pose& guess, int max_iterations);
  Result with_soft_directions_tried(PointView source, const Assessment& assessment);

  std::size_t target_size_ = 0;
  std::vector<Solution> solutions_;
};

using EngineFactory = std::unique_ptr<Engine>(const Parameters&, const Execution&);

}  // namespace voxpix::ndt::detail
