#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <voxpix/ndt.hpp>

#include "ndt/solution.hpp"

// What a variant of NDT supplies. Registration checks the arguments and judges the outcome, so a
// variant only builds and solves. Neither is given an empty cloud.
namespace voxpix::ndt::detail {

/// A target's voxels at every level, in the layout of its variant.
class Map {
 public:
  virtual ~Map() = default;
  virtual void build(PointView target) = 0;
  /// The map must be built again afterwards.
  virtual void reserve(std::size_t /*points*/, std::size_t /*stride*/) {}
};

struct Job {
  PointView source;
  Schedule schedule;
  const Pose* guesses;
  Solution* solutions;  // all but the first with the highest score need only what set_end sets
  std::size_t count;
};

/// Moves guesses to peaks of the score.
class Solver {
 public:
  virtual ~Solver() = default;
  /// `map` is of this solver's variant, and is only read.
  virtual Counts solve(const Map& map, const Job& job) = 0;
  virtual void reserve(std::size_t /*points*/, std::size_t /*stride*/) {}
  /// Also moves the map that was made with this solver.
  virtual void set_stream(Stream /*stream*/) {}
};

/// All that a Registration holds.
struct Engine {
  /// Those in effect: a variant that has only one neighbour rule uses it whatever it was asked.
  Parameters parameters;
  Execution execution;
  std::shared_ptr<Map> map;
  std::shared_ptr<Solver> solver;

  std::size_t target_size = 0;
  std::vector<Solution> solutions{};  // of the last solve
};

/// Throws InvalidArgument for bad parameters.
using EngineFactory = Engine(const Parameters&, const Execution&);

}  // namespace voxpix::ndt::detail
