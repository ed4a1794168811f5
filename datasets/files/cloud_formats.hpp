#pragma once

#include <filesystem>
#include <string>

#include "files/cloud.hpp"
#include "files/cloud_table.hpp"

// The extension picks the format. `bin_floats` is that of CloudOptions. Whatever fails is an
// InvalidArgument that names the file.
namespace voxpix::datasets {

bool has_cloud_extension(const std::filesystem::path& path);

/// For messages.
std::string cloud_extensions();

/// Throws the cause, and the way in, for formats that go through Python.
void refuse_python_formats(const std::filesystem::path& path);

CloudTable read_table(const std::filesystem::path& path, const CloudOptions& options = {});

/// Refuses, before any work is done, a name that `write_table` would for a cloud from `input`.
void check_cloud_output(const std::filesystem::path& path, const std::filesystem::path& input);

/// Writes whole or not at all, and refuses a format that cannot hold every field. What else
/// the format leaves out is named on standard error.
void write_table(const std::filesystem::path& path, const CloudTable& table, int bin_floats = 0);

}  // namespace voxpix::datasets
