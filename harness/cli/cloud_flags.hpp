#pragma once

#include <CLI/CLI.hpp>

#include "files/cloud.hpp"
#include "files/cloud_table.hpp"

namespace voxpix::cli {

/// For every command that reads clouds.
inline void declare_cloud_flags(CLI::App& command, datasets::CloudOptions& options) {
  command
      .add_option("--bin-floats", options.bin_floats, "Floats a point in a .bin cloud; KITTI has 4")
      ->check(CLI::Range(3, 64));
  const auto set_columns = [&options](const std::vector<int>& from_one) {
    const int x = from_one[0], y = from_one[1], z = from_one[2];
    if (x == y || y == z || x == z)
      throw CLI::ValidationError("--columns must be three different ones");
    options.columns = datasets::Axes{x - 1U, y - 1U, z - 1U};
  };
  command
      .add_option_function<std::vector<int>>("--columns", set_columns,
                                             "Of x, y and z in a text cloud, from 1, as in 2,3,4")
      ->delimiter(',')
      ->expected(3)
      ->allow_extra_args(false)
      ->check(CLI::Range(1, static_cast<int>(datasets::kMaxValues)));
}

}  // namespace voxpix::cli
