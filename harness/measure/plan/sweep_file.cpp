#include <algorithm>
#include <filesystem>
#include <set>

#include <voxpix/error.hpp>

#include "measure/plan/plan.hpp"

namespace voxpix::harness {
namespace fs = std::filesystem;
namespace {

constexpr double kMaxPoints = 100'000;
constexpr std::size_t kMaxIncludes = 256;

Sampling read_sampling(const Node& owner, Sampling sampling) {
  const auto node = owner.find("sampling");
  if (!node) return sampling;
  node->allow(names_of(kSamplingKeys));
  for (const SamplingKey& key : kSamplingKeys) {
    if (const auto value = node->find(key.name)) {
      sampling.*key.value = value->number(key.min, key.max, key.whole);
    }
  }
  // A bound that is given carries the inherited one along.
  if (!node->find("max_samples")) {
    sampling.max_samples = std::max(sampling.max_samples, sampling.min_samples);
  } else if (!node->find("min_samples")) {
    sampling.min_samples = std::min(sampling.max_samples, sampling.min_samples);
  }
  if (sampling.min_samples > sampling.max_samples) node->fail("min_samples is above max_samples");
  if (sampling.energy_s > 0 && sampling.energy_s < kMinEnergySeconds) {
    node->at("energy_s").fail("the energy counter needs 5 seconds or more; 0 turns it off");
  }
  return sampling;
}

std::set<fs::path> files_named_by(const Node& node) {
  const fs::path pattern = fs::path(node.path());
  if (pattern.filename().string().find('*') == std::string::npos) return {pattern};
  std::set<fs::path> files;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(fs::absolute(pattern).parent_path(), no_folder)) {
    const fs::path name = entry.path().filename();
    if (matches(pattern.filename(), name)) files.insert(pattern.parent_path() / name);
  }
  if (files.empty()) node.fail("no file matches " + pattern.string());
  return files;
}

Names varied_axes(const Problem& problem, const std::vector<Input>& inputs) {
  Names varied;
  for (const Axis& axis : problem.axes) {
    const auto differs = [&](const Input& input) {
      return input.as_written.values.at(axis.name) != inputs[0].as_written.values.at(axis.name);
    };
    if (std::any_of(inputs.begin(), inputs.end(), differs)) varied.push_back(axis.name);
  }
  return varied;
}

struct Reader {
  explicit Reader(const Selection& flags) : selection(flags) {}

  const Selection& selection;
  std::vector<std::pair<Case, std::vector<Input>>> cases;
  std::set<std::string> names;
  std::set<fs::path> files;
  double points = 0;

  void read_file(const fs::path& file, const Sampling& inherited, Names plugins) {
    const Node root = Node::read(file);
    if (!files.insert(fs::weakly_canonical(file)).second) root.fail("it is included twice");
    if (files.size() > kMaxIncludes + 1) root.fail("more than 256 files are included");
    root.allow({"version", "about", "include", "sampling", "plugins", "twins", "cases"});
    if (const auto version = root.find("version"); version && version->number(1, 1e9, true) > 1) {
      version->fail("this voxpix reads version 1");
    }
    const std::size_t first_case = cases.size();
    const Sampling sampling = read_sampling(root, inherited);
    for (const Node& plugin : root.items_at("plugins")) plugins.push_back(plugin.path());
    for (const Node& entry : root.items_at("include")) {
      if (!entry.is_text()) entry.allow({"file", "sampling"});
      for (const fs::path& included : files_named_by(entry.is_text() ? entry : entry.at("file"))) {
        read_file(included, read_sampling(entry, sampling), plugins);
      }
    }
    for (const Node& node : root.items_at("cases")) read_case(node, sampling, plugins);
    const auto twins = root.find("twins");
    if (twins && twins->choice("kind of twins", {"whole", "short"}) == 1) shorten_twins(first_case);
  }

  void shorten_twins(std::size_t first_case) {
    for (std::size_t at = first_case; at < cases.size(); ++at) {
      Case& one = cases[at].first;
      const std::string real = one.name.substr(0, one.name.rfind('-'));
      if (one.name == real + "-generated") one.short_twin_of = real;
    }
  }

  void read_case(const Node& node, const Sampling& inherited, const Names& plugins) {
    node.allow({"name", "problem", "about", "axes", "inputs", "variants", "scopes", "threads",
                "blocks", "peers", "leave_out", "utilisation", "energy", "stages", "sampling"});
    Case one;
    one.name = node.at("name").text();
    if (one.name.empty()) node.at("name").fail("it is empty");
    if (!names.insert(one.name).second) node.at("name").fail("another case is named " + one.name);
    one.about = node.text_at("about");
    one.problem =
        &known_problems()[node.at("problem").choice("problem", names_of(known_problems()))];
    one.sampling = read_sampling(node, inherited);
    one.configurations = expand_configurations(node, *one.problem, plugins, selection);
    auto inputs = expand_inputs(node, one, (kMaxPoints - points) / one.configurations.size());
    points += inputs.size() * one.configurations.size();
    one.varied = varied_axes(*one.problem, inputs);
    cases.emplace_back(std::move(one), std::move(inputs));
  }

  void check() const {
    Names problems;
    Names variants;
    for (const auto& [one, inputs] : cases) {
      problems.push_back(one.problem->name);
      for (const Configuration& configuration : one.configurations)
        variants.push_back(configuration.variant->name);
    }
    for (const std::string& plugin : selection.plugins) {
      if (contains(variants, fs::path(plugin).stem())) continue;
      throw InvalidArgument(plugin + ": the sweep has no case that it can join");
    }
    check_patterns(selection.cases, "case", {names.begin(), names.end()});
    check_patterns(selection.problems, "problem", problems);
    check_patterns(selection.variants, "variant", variants);
    check_patterns(selection.scopes, "scope", scope_names());
  }
};

Case narrowed(Case one, const Selection& selection, const Overrides& overrides) {
  const auto unwanted = [&](const Configuration& configuration) {
    return !keeps(selection.cases, one.name) || !keeps(selection.problems, one.problem->name) ||
           !keeps(selection.variants, configuration.variant->name) ||
           !keeps(selection.scopes, name_of(configuration.scope));
  };
  one.configurations.erase(
      std::remove_if(one.configurations.begin(), one.configurations.end(), unwanted),
      one.configurations.end());
  if (overrides.repeats) one.sampling.repeats = *overrides.repeats;
  if (overrides.budget_s) one.sampling.budget_s = *overrides.budget_s;
  if (overrides.energy) one.sampling.energy_s = std::max(one.sampling.energy_s, kMinEnergySeconds);
  return one;
}

}  // namespace

Plan read_plan(const std::string& file, const Selection& selection, const Overrides& overrides) {
  Reader reader(selection);
  reader.read_file(file, {}, selection.plugins);
  if (reader.cases.empty()) throw InvalidArgument(file + ": it has no cases");
  reader.check();

  Plan plan{fs::path(file).stem(), {}};
  for (auto& [one, inputs] : reader.cases) {
    const auto kept = std::make_shared<const Case>(narrowed(one, selection, overrides));
    for (Input& input : inputs) {
      input.of = kept;
      if (kept->configurations.empty() || !keeps(selection.inputs, input.id)) continue;
      plan.inputs.push_back(std::move(input));
    }
  }
  if (plan.inputs.empty()) {
    throw InvalidArgument(file + ": together the flags select nothing; --dry-run lists its points");
  }
  return plan;
}

}  // namespace voxpix::harness
