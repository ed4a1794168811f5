#pragma once

#include <memory>
#include <string>
#include <utility>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "common/checks.hpp"
#include "runner/machine/gpu.hpp"

// CLI11 is slow to compile, so only main.cpp includes it, through the *_flags.hpp headers. Each
// command's work is in its *_command.cpp, behind a plain struct of options.
namespace voxpix::cli {

/// Adds a subcommand which, when named, sets `chosen` to `run` on the returned options.
template <class Options>
std::pair<CLI::App*, Options*> declare_command(CLI::App& app, Command& chosen,
                                               const std::string& name, const std::string& purpose,
                                               ExitStatus (*run)(const Options&)) {
  auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, purpose);
  command->callback([&chosen, options, run] { chosen = [options, run] { return run(*options); }; });
  return {command, options.get()};
}

inline void declare_algorithm_flags(CLI::App& command, AlgorithmOptions& options) {
  command.add_option("--variant", options.variant,
                     "One that `voxpix list` shows; cuda with a GPU, cpu without");
  command.add_option("--threads", options.execution.threads, "CPU threads; 0 for all");
  command.add_option("--block", options.execution.block, "GPU threads a block; 0 for the default");
  command.add_option("--device", options.execution.device, "The GPU, as CUDA numbers them");
  command.add_flag("--json", options.json, "Print one JSON value and nothing else");
  command.add_flag("--overwrite-input", options.overwrite_input, "Let an output replace an input");
  command.parse_complete_callback([&options] {
    detail::check_execution(options.execution);
    if (options.execution.device >= 0) harness::gpu::select(options.execution.device);
  });
}

}  // namespace voxpix::cli
