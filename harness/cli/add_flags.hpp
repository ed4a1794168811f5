#pragma once

#include "cli/add_command.hpp"
#include "cli/cloud_flags.hpp"
#include "cli/flags.hpp"

namespace voxpix::cli {

inline void declare_add(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "add", "Add an offset to every point of a cloud", run_add);
  command->add_option("CLOUD", options->cloud, "The cloud to read")->required();
  command->add_option("-o,--output", options->output, "The cloud to write")->required();
  command->add_option("--offset", options->offset, "X,Y,Z")->capture_default_str();
  declare_cloud_flags(*command, options->reading);
  declare_algorithm_flags(*command, *options);
}

}  // namespace voxpix::cli
