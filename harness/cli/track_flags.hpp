#pragma once

#include "cli/cloud_flags.hpp"
#include "cli/flags.hpp"
#include "cli/track_command.hpp"

namespace voxpix::cli {

inline void declare_track(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "track", "Follow a lidar from scan to scan", run_track);
  command->add_option("SCAN", options->scans, "Clouds in the sensor's frame, or a folder of them")
      ->required();
  command->add_option("-o,--output", options->output,
                      "Write the trajectory here, and do not print it");
  command->add_option("--format", options->format, "Of the trajectory")
      ->transform(CLI::IsMember({"kitti", "tum"}, CLI::ignore_case))
      ->capture_default_str();
  command->add_option("--map", options->map,
                      "Localise in this cloud or .ndt file, and leave it as it is");
  command->add_option("--guess", options->guess, "A pose file for the first scan");
  command
      ->add_option(
          "--search", options->search_radius,
          "For the first pose in a map, try every heading, everywhere within this many metres")
      ->check(CLI::Range(0.0, 1e6))
      ->needs("--map");
  command->add_option("--save-map", options->save_map, "Write the map as a .ndt file");
  command->add_option("--picture", options->picture, "Draw the path over the map, from above");
  command
      ->add_option("--voxel", options->voxel_sizes,
                   "Sizes in metres, coarse to fine [from the scans]")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      ->add_option("--downsample", options->leaf,
                   "Keep one point in each cube of this side [from the scans]")
      ->check(CLI::Range(1e-6, 1e6));
  command
      ->add_option(
          "--radius", options->radius,
          "Forget what is further than this [100 voxels; nothing for --save-map or --picture]")
      ->check(CLI::PositiveNumber)
      ->excludes("--map");
  command->add_flag("--no-deskew", options->ignores_times,
                    "Ignore the points' times, if the motion is already undone");
  declare_cloud_flags(*command, options->reading);
  declare_algorithm_flags(*command, *options);
}

}  // namespace voxpix::cli
