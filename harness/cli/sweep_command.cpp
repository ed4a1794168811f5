#include <cstdio>
#include <set>

#include <voxpix/error.hpp>

#include "cli/commands.hpp"
#include "measure/records/summary.hpp"
#include "measure/run/sweep.hpp"
#include "measure/worker/plugin.hpp"
#include "runner/machine/gpu.hpp"

namespace voxpix::cli {
namespace {

harness::Shard read_shard(const std::string& text) {
  int index = 0;
  int count = 0;
  char extra = 0;
  if (std::sscanf(text.c_str(), "%9d/%9d%c", &index, &count, &extra) != 2 || index < 0 ||
      index >= count) {
    throw InvalidArgument("--shard: expected I/N with I from 0 to N-1, not '" + text + "'");
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

void print_points(const std::vector<harness::Input>& inputs) {
  std::size_t points = 0;
  for (const harness::Input& input : inputs) {
    std::printf("%s (%s)\n", text_of(input).c_str(), input.id.c_str());
    for (const harness::Configuration& configuration : input.of->configurations) {
      std::printf("  %s%s\n", text_of(configuration).c_str(),
                  configuration.always_left_out() ? " (left out)" : "");
    }
    points += input.of->configurations.size();
  }
  std::printf("inputs: %zu, points: %zu\n", inputs.size(), points);
}

void print_plugins(const harness::Plan& plan) {
  std::set<std::string> files;
  for (const harness::Variant* variant : harness::variants_of(plan)) {
    if (variant->role == harness::Role::plugin) files.insert(variant->plugin->path);
  }
  for (const std::string& file : files) std::printf("%s\n", file.c_str());
}

ExitStatus run_dry(const harness::Plan& plan, const harness::Shard& shard,
                   const std::string& folder) {
  print_points(shard.inputs_of(plan));
  try {
    if (!folder.empty()) harness::check_resumable(plan, shard, folder);
  } catch (const harness::ForeignResults& refusal) {
    std::fprintf(stderr, "voxpix: %s\n", refusal.what());
    return ExitStatus::negative;
  }
  return ExitStatus::success;
}

}  // namespace

ExitStatus run_sweep(const SweepOptions& options) {
  const harness::Shard shard = read_shard(options.shard);
  const auto plan = harness::read_plan(options.sweep_file, options.selection, options.overrides);
  if (options.lists_plugins) {
    print_plugins(plan);
    return ExitStatus::success;
  }
  if (options.dry_run) return run_dry(plan, shard, options.folder);
  if (options.folder.empty()) throw InvalidArgument("name the run folder with -o");
  harness::gpu::leave_to_children();
  const std::size_t left = harness::run_sweep(plan, shard, options.folder, options.max_minutes);
  if (left > 0) std::printf("the time is up; the same command resumes. Inputs left: %zu\n", left);
  return run_summarise(options);
}

ExitStatus run_summarise(const RunOptions& options) {
  const harness::Tally tally = harness::summarise(options.folder);
  std::printf("%s/summary.csv", options.folder.c_str());
  for (const auto& [status, count] : tally.points) std::printf(", %d %s", count, status.c_str());
  std::printf("\n");
  std::fflush(stdout);
  for (const std::string& line : tally.failures) std::fprintf(stderr, "voxpix: %s\n", line.c_str());
  return tally.failures.empty() ? ExitStatus::success : ExitStatus::negative;
}

ExitStatus run_worker(const WorkerOptions& options) {
  harness::serve_variants(options.library);
  return ExitStatus::success;
}

}  // namespace voxpix::cli
