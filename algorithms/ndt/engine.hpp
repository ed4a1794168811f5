#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <voxpix/ndt.hpp>

#include "ndt/placement.hpp"
#include "ndt/solution.hpp"
#include "ndt/thinning.hpp"

// What a variant of NDT supplies. The public classes check the arguments and judge the outcome, so
// a variant only thins, builds and solves. None of those is given an empty cloud.
namespace voxpix::ndt::detail {

/// A target's voxels at every level, in the layout of its variant.
class VoxelMap {
 public:
  virtual ~VoxelMap() = default;
  virtual void build(PointView target) = 0;
  /// The map must be built again afterwards.
  virtual void reserve(std::size_t /*points*/, std::size_t /*stride*/) {}
};

/// The map of each of the library's backends. It starts empty.
class GrowingMap : public VoxelMap {
 public:
  virtual void insert(PointView points, const Placement& placement) = 0;
  virtual void keep(const Ball& ball) = 0;
  /// In any order.
  virtual std::vector<Cell> cells() const = 0;
  /// To a new map. No two are the same cell.
  virtual void assign(const std::vector<Cell>& cells) = 0;
};

/// Points whose number the host may not know yet, which spares it a wait.
struct Cloud {
  PointView points;  // at most these
  const std::uint32_t* size_on_device = nullptr;
};

/// Its result lasts until the next `thin`.
class Filter {
 public:
  virtual ~Filter() = default;
  virtual Cloud thin(const Sweep& sweep) = 0;
  /// Waits for the result.
  virtual PointView result(Memory memory) = 0;
  virtual void copy_result(MutablePointView to) = 0;
  virtual void reserve(std::size_t /*points*/, std::size_t /*stride*/) {}
};

struct Job {
  Cloud source;
  Schedule schedule;
  const Pose* guesses;
  Solution* solutions;
  std::size_t count;
  /// Without it no solution needs its planes, and all but the first with the highest score need
  /// only what set_end sets. With it there are at most kMaxCheckedGuesses.
  bool checks;
};

/// Moves guesses to peaks of the score.
class Solver {
 public:
  virtual ~Solver() = default;
  /// `map` is of this solver's variant, and is only read.
  virtual Counts solve(const VoxelMap& map, const Job& job) = 0;
  virtual void reserve(std::size_t /*points*/, std::size_t /*stride*/) {}
  /// Also moves the map and the filter that were made with this solver.
  virtual void set_stream(Stream /*stream*/) {}
};

/// All that one of the public classes holds.
struct Engine {
  /// Those in effect: a variant that has only one neighbour rule uses it whatever it was asked.
  Parameters parameters;
  Execution execution;
  std::shared_ptr<VoxelMap> map;
  std::shared_ptr<Solver> solver;
  std::shared_ptr<Filter> filter{};  // of the library's backends

  std::size_t target_size = 0;  // the points that `map` was given
  LocalFrame frame{};           // of `map`
  std::shared_ptr<const Map> shared_map{};

  std::vector<Pose> starts{};  // of the last search
  /// Of the last solve. It starts with room for a doubtful pose's.
  std::vector<Solution> solutions = std::vector<Solution>(kMaxCheckedGuesses);
  std::vector<Solution> searched{};  // of many guesses; apart, since regrowing clears a kB each

  int finest_level() const { return static_cast<int>(parameters.voxel_sizes.size()) - 1; }

  void set_stream(Stream stream) {
    solver->set_stream(stream);
    execution.stream = stream;
  }

  /// The engine whose map is solved against.
  const Engine& target() const { return shared_map ? shared_map->engine() : *this; }
};

/// Throws InvalidArgument for bad parameters.
using EngineFactory = Engine(const Parameters&, const Execution&);

}  // namespace voxpix::ndt::detail
