#include "files/folder.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include <voxpix/error.hpp>

#include "files/cloud_formats.hpp"
#include "files/input_file.hpp"

namespace voxpix::datasets {
namespace {

namespace fs = std::filesystem;

/// With each number's whole part padded to one width, so that text sorts as numbers do.
std::string sort_key(const std::string& name) {
  constexpr std::size_t kDigits = 24;
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    const bool is_fraction =
        at > 1 && name[at - 1] == '.' && std::isdigit(name[at - 2] & 0x7f) != 0;
    const std::string digits = name.substr(at, end - at);
    const std::string zeros(digits.empty() ? 0 : kDigits - std::min(kDigits, digits.size()), '0');
    key += (is_fraction ? digits + zeros : zeros + digits) + name.substr(end, 1);
    at = end + 1;
  }
  return key;
}

}  // namespace

std::vector<fs::path> list_files(const fs::path& path, const char* things,
                                 const std::function<bool(const fs::path&)>& is_wanted) {
  if (std::error_code unknown; !fs::is_directory(path, unknown)) return {path};
  std::vector<std::pair<std::string, fs::path>> found;
  for (const auto& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    if (name.front() != '.' && !entry.is_directory() && is_wanted(entry.path())) {
      found.emplace_back(sort_key(name), entry.path());
    }
  }
  if (found.empty()) throw InvalidArgument(path.string() + ": the folder holds no " + things);
  std::sort(found.begin(), found.end());
  std::vector<fs::path> files(found.size());
  std::transform(found.begin(), found.end(), files.begin(),
                 [](const auto& each) { return each.second; });
  return files;
}

/// Text files beside binary scans are their poses, times or notes.
std::vector<fs::path> list_clouds(const fs::path& path) {
  std::vector<fs::path> files = list_files(path, "clouds", has_cloud_extension);
  const auto is_text = [](const fs::path& file) {
    const std::string extension = extension_of(file);
    return extension == ".txt" || extension == ".csv";
  };
  if (!std::all_of(files.begin(), files.end(), is_text)) {
    files.erase(std::remove_if(files.begin(), files.end(), is_text), files.end());
  }
  return files;
}

}  // namespace voxpix::datasets
