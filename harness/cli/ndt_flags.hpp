#pragma once

#include "cli/cloud_flags.hpp"
#include "cli/flags.hpp"
#include "cli/ndt_command.hpp"

namespace voxpix::cli {

inline void declare_ndt(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "ndt", "Find the pose that lays one scan on another", run_ndt);
  command->add_option("TARGET", options->target, "The cloud that stays")->required();
  command->add_option("SOURCE", options->source, "The cloud that moves")->required();
  command->add_option("-o,--output", options->output, "Write the aligned source, if it converged");
  command->add_option("--voxel", options->voxel_sizes, "Sizes in metres, coarse to fine [6,2,1]")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--guess", options->guess, "A pose file to start from");
  command->add_option("--downsample", options->downsample,
                      "Keep one point in each cube of this side, in metres; 0 keeps all [a 20th of "
                      "the finest voxel]");
  command->add_option("--neighbours", options->neighbours, "own, faces or radius")
      ->capture_default_str();
  command->add_option("--max-iterations", options->max_iterations, "Over all sizes [100]")
      ->check(CLI::Range(1, 10000));
  command
      ->add_option("--search", options->search_radius,
                   "Try every heading, everywhere within this many metres of the guess")
      ->check(CLI::Range(0.0, 1e6));
  declare_cloud_flags(*command, options->reading);
  declare_algorithm_flags(*command, *options);
}

}  // namespace voxpix::cli
