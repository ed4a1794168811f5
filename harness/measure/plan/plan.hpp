#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/plan/node.hpp"
#include "measure/plan/selection.hpp"
#include "problems/problem.hpp"
#include "runner/sampling.hpp"
#include "runner/task.hpp"

// A sweep file, checked and expanded.
namespace voxpix::harness {

/// `block` is a variant's tuning, which for ours is the block size.
inline constexpr int kDefaultBlock = 0;
inline constexpr int kBestBlock = -1;

struct Configuration {
  const Variant* variant;
  Scope scope;
  int threads = 1;
  int block = kDefaultBlock;
  bool utilisation = false;
  bool energy = false;  // where the sampling has a window for it
  bool stages = false;
  std::string left_out{};  // why, for an input larger than `left_out_above`
  double left_out_above = -1;

  bool always_left_out() const { return !left_out.empty() && left_out_above < 0; }
};

struct Case {
  std::string name;
  std::string about;
  const Problem* problem = nullptr;
  Sampling sampling;
  std::vector<std::string> varied;
  std::vector<Configuration> configurations;  // the same for each of its inputs
  std::string short_twin_of{};  // the case whose real data, if it is there, shortens this one
};

struct Input {
  std::shared_ptr<const Case> of;
  std::string id;
  std::string label;
  Settings as_written;  // with defaults
  Settings settings;    // the same, with paths that can be opened
};

struct Plan {
  std::string name;
  std::vector<Input> inputs;
};

/// The command line's overrides of every case's sampling.
struct Overrides {
  std::optional<int> repeats;
  std::optional<double> budget_s;
  bool energy = false;
};

/// Throws InvalidArgument, naming the place and the choices, for anything amiss.
Plan read_plan(const std::string& file, const Selection& selection, const Overrides& = {});

/// Each once, in the order in which the plan first names them.
std::vector<const Variant*> variants_of(const Plan& plan);

/// Equal for plans that measure the same things in the same way.
std::string id_of(const Plan& plan);

/// The same, of one input and what is measured on it.
std::string digest_of(const Input& input);

std::string text_of(const AxisValue& value);
/// As `cuda/resident/threads:1/block:256`.
std::string text_of(const Configuration& configuration);
/// The case, label and varied axes, as `add-size/points:1000`.
std::string text_of(const Input& input);

// The two halves of a case, each from the case's node.

/// Those of `plugins` that are for this problem join in, whatever variants the case names.
std::vector<Configuration> expand_configurations(const Node& node, const Problem& problem,
                                                 const Names& plugins, const Selection& selection);

/// Fails, before it expands anything large, if there are more than `max_inputs`. Leaves `of` empty.
std::vector<Input> expand_inputs(const Node& node, const Case& of, double max_inputs);

}  // namespace voxpix::harness
