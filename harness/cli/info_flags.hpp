#pragma once

#include "cli/cloud_flags.hpp"
#include "cli/flags.hpp"
#include "cli/info_command.hpp"

namespace voxpix::cli {

inline void declare_info(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "info", "Show how a cloud or an image is read", run_info);
  command->add_option("FILE", options->file, "A cloud or an image")->required();
  declare_cloud_flags(*command, options->reading);
  command->add_flag("--json", options->json, "Print one JSON value and nothing else");
}

}  // namespace voxpix::cli
