#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace voxpix::datasets {

/// A folder's wanted files in natural order, with 2 before 10 and 1.25 before 1.5, and without
/// hidden ones. Any other path stands for itself. Throws InvalidArgument if there are no `things`.
std::vector<std::filesystem::path> list_files(
    const std::filesystem::path& path, const char* things,
    const std::function<bool(const std::filesystem::path&)>& is_wanted);

std::vector<std::filesystem::path> list_clouds(const std::filesystem::path& path);

}  // namespace voxpix::datasets
