#pragma once

#include "cli/flags.hpp"
#include "cli/lcm_command.hpp"
#include "problems/lcm/variants.hpp"

namespace voxpix::cli {

inline void declare_lcm(CLI::App& app, Command& chosen) {
  const auto [command, options] =
      declare_command(app, chosen, "lcm", "Find small targets in infrared frames", run_lcm);
  lcm::Parameters& parameters = options->parameters;
  const auto default_k = [](lcm::Method method) {
    return detail::number_text(lcm::default_k(method));
  };
  command->add_option("IMAGE", options->images, "Images, or folders of them")->required();
  command
      ->add_option_function<std::string>(
          "--method",
          [&parameters](const std::string& name) { parameters.method = lcm::method_named(name); },
          "The contrast measure; cfar by default")
      ->transform(CLI::IsMember({"cfar", "lcm", "mpcm"}, CLI::ignore_case));
  command->add_option("-k", parameters.k,
                      "The threshold: by default " + default_k(lcm::Method::cfar) +
                          " times the clutter for cfar, and the mean + " +
                          default_k(lcm::Method::lcm) + " sigma for lcm or " +
                          default_k(lcm::Method::mpcm) + " for mpcm");
  command
      ->add_option("--sizes,--cells", parameters.cell_sizes,
                   "For lcm and mpcm: odd cell sizes, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->capture_default_str();
  command->add_option("--mask", options->mask, "Write the mask here; a folder for several frames");
  command->add_option("--map", options->map,
                      "Write the contrast map: its values to a .tif, or else a picture");
  command->add_option("-o,--output", options->marked,
                      "Write the frame with its targets boxed; a folder for several frames");
  declare_algorithm_flags(*command, *options);
  command->add_flag("--csv", options->csv, "Print a CSV row for each target")->excludes("--json");
}

}  // namespace voxpix::cli
