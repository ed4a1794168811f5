#pragma once

#include "measure/run/loaded_input.hpp"
#include "runner/arrays.hpp"

namespace voxpix::harness {

/// Axes that `settings` leaves out take their defaults.
inline Input input_of(const std::string& problem, const Settings& settings) {
  const auto& all = known_problems();
  const Problem& found = *std::find_if(all.begin(), all.end(),
                                       [&](const Problem& each) { return each.name == problem; });
  const Settings whole = found.with_defaults(settings);
  return {std::make_shared<const Case>(Case{"test", "", &found, {}, {}, {}}), "", "", whole, whole};
}

/// One run in this process, and its judgement: by default on the base input alone.
inline Json run_once(const std::string& problem, const std::string& variant,
                     const Settings& settings, Scope scope = Scope::end_to_end,
                     const Run& run = {Mode::check}) {
  const Input input = input_of(problem, settings);
  return LoadedInput(input).run({&find_variant(input.of->problem->variants, variant), scope}, run,
                                nullptr);
}

/// A variant's evidence on the base input, for a test to spoil and show to the judge.
class Spoiling {
 public:
  Spoiling(const std::string& problem, const std::string& variant, const Settings& settings,
           Placement placement = Placement::pageable) {
    const Input input = input_of(problem, settings);
    const Variant& found = find_variant(input.of->problem->variants, variant);
    workload_ = input.of->problem->load(input.settings);
    task_ = workload_->task(found, placement);
    evidence =
        measure(found.entry, {variant, task_, Scope::end_to_end, 1, 0, Mode::check}).evidence[0];
  }

  template <class T>
  T* output(std::size_t index) const {
    return const_cast<T*>(kept_rows<T>(task_, evidence, index));
  }
  std::string fault() { return verify(*workload_, task_, {evidence}, {}).verdict.fault; }

  Evidence evidence;

 private:
  std::unique_ptr<Workload> workload_;
  Task task_;
};

}  // namespace voxpix::harness
