#include <voxpix/ndt.hpp>

#include <algorithm>
#include <string>

#include "common/checks.hpp"
#include "common/float_environment.hpp"
#include "ndt/alignment.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::ndt {
namespace {

using namespace detail;
using voxpix::detail::DefaultFloatEnvironment;

Cloud checked(PointView source, const Pose& guess) {
  check_cloud(source, "source");
  check_guess(guess);
  return {source};
}

void drop_target(Engine& engine) {
  engine.target_size = 0;
  engine.shared_map = nullptr;
}

}  // namespace

Registration::Registration(Engine&& engine)
    : engine_(std::make_unique<Engine>(std::move(engine))) {}

Registration::Registration(Registration&&) noexcept = default;
Registration& Registration::operator=(Registration&&) noexcept = default;
Registration::~Registration() = default;

void Registration::set_target(PointView target) {
  const DefaultFloatEnvironment floats;
  drop_target(*engine_);  // a call that throws leaves no map
  check_cloud(target, "target");
  if (target.size > 0) engine_->map->build(target);
  engine_->target_size = target.size;
}

void Registration::set_map(std::shared_ptr<const Map> map) {
  drop_target(*engine_);
  share_map(*engine_, std::move(map));
}

void Registration::set_stopping(int max_iterations, double tolerance) {
  const DefaultFloatEnvironment floats;
  check_stopping(max_iterations, tolerance);
  engine_->parameters.max_iterations = max_iterations;
  engine_->parameters.tolerance = tolerance;
}

Result Registration::align(PointView source, const Pose& guess, int levels) {
  const DefaultFloatEnvironment floats;
  const int finest = engine_->finest_level();
  if (levels < 0 || levels > finest + 1) {
    throw InvalidArgument("levels must be from 0 to the number of voxel sizes");
  }
  Alignment alignment(*engine_, checked(source, guess));
  const Pose start = alignment.to_local(guess);
  Schedule schedule = alignment.coarse_to_fine();
  if (levels > 0) schedule.last_level = levels - 1;

  Assessment found = alignment.solve_and_assess(schedule, start);
  if (schedule.last_level == finest) alignment.look_further(found, finest > 0 ? &start : nullptr);
  return alignment.to_world(found);
}

Result Registration::search(PointView source, const std::vector<Pose>& guesses,
                            std::vector<Hypothesis>* hypotheses) {
  const DefaultFloatEnvironment floats;
  if (guesses.empty() || guesses.size() > kMaxGuesses) {
    throw InvalidArgument("a search takes from 1 to " + std::to_string(kMaxGuesses) + " guesses");
  }
  check_cloud(source, "source");
  for (const Pose& guess : guesses) check_guess(guess);
  Alignment alignment(*engine_, {source});
  return alignment.to_world(alignment.search(guesses, hypotheses));
}

Evaluation Registration::evaluate(PointView source, const Pose& pose) {
  const DefaultFloatEnvironment floats;
  Alignment alignment(*engine_, checked(source, pose));
  const Pose local = alignment.to_local(pose);
  return alignment.assess(alignment.solve(alignment.finest_only(0), &local, 1, false).front())
      .result;
}

Result Registration::inspect(PointView source, const Pose& pose) {
  const DefaultFloatEnvironment floats;
  Alignment alignment(*engine_, checked(source, pose));
  Schedule in_place = alignment.finest_only(0);
  in_place.tolerance = 1;  // any step inside the trust region is shorter
  Assessment found = alignment.solve_and_assess(in_place, alignment.to_local(pose));
  alignment.look_further(found);
  return alignment.to_world(found);
}

void Registration::reserve(std::size_t target_points, std::size_t source_points,
                           std::size_t stride) {
  check_count(target_points, "target");
  check_count(source_points, "source");
  voxpix::detail::check_cloud_size(std::max(target_points, source_points), stride, "points");
  drop_target(*engine_);
  engine_->map->reserve(target_points, stride);
  engine_->solver->reserve(source_points, stride);
}

void Registration::set_stream(Stream stream) { engine_->set_stream(stream); }

const Execution& Registration::execution() const { return engine_->execution; }

}  // namespace voxpix::ndt
