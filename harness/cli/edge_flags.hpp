#pragma once

#include "cli/edge_command.hpp"
#include "cli/flags.hpp"

namespace voxpix::cli {

inline void declare_edge(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "edge", "Find Sobel edges, as cv::Canny does", run_edge);
  edge::Parameters& parameters = options->parameters;
  command->add_option("IMAGE", options->image, "An image of 8 or 16 bits, or a folder of them")
      ->required();
  command
      ->add_option("-o,--output", options->output,
                   "The edges, white on black; a folder for a folder")
      ->required();
  command->add_option("--low", parameters.low, "The gradient that an edge must exceed")
      ->capture_default_str();
  command->add_option("--high", parameters.high,
                      "Keep only edges connected to a pixel above this; defaults to --low");
  command->add_flag_callback(
      "--l2", [&parameters] { parameters.norm = edge::Norm::l2; },
      "Measure gradients by their length, not by |gx| + |gy|");
  command->add_flag("--colour,--color", options->colour,
                    "Take each pixel's strongest channel, and not its grey");
  command->add_option("--blur", parameters.blur, "First smooth by a Gaussian of 3, 5 or 7 pixels");
  command->add_option("--magnitude", options->magnitude,
                      "A picture of the gradient's magnitude, the largest white");
  command->add_option("--direction", options->direction,
                      "A picture of its direction: 0, 45, 90 or 135 degrees, as grey levels");
  command->add_option("--dx", options->dx,
                      "The signed gradient along x: its values to a .tif, or else a picture");
  command->add_option("--dy", options->dy, "The same along y");
  declare_algorithm_flags(*command, options->algorithm);
}

}  // namespace voxpix::cli
