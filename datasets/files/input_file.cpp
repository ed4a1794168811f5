#include "files/input_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>
#include <string>
#include <system_error>

#include <voxpix/error.hpp>

#include "files/file_error.hpp"
#include "files/text.hpp"

namespace voxpix::datasets {
namespace {

namespace fs = std::filesystem;

/// Calls `visit(digits, place, next)` for each run of digits and the character after it. Digits
/// that follow a number and a dot have a `place`, which is the text before them without its digits.
template <class Visit>
void for_each_number(const std::string& name, Visit visit) {
  std::string text;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    const bool dotted = at > 1 && name[at - 1] == '.' && std::isdigit(name[at - 2] & 0x7f) != 0;
    visit(name.substr(at, end - at), dotted ? text : "", name.substr(end, 1));
    text += name.substr(end, 1);
    at = end + 1;
  }
}

/// The places where a dot starts a count and no fraction. Fractions of varying length never end in
/// a zero, as 1.10 does, and such counts never start with one, as 1.05 does.
std::set<std::string> places_of_counts(const std::vector<fs::path>& files) {
  std::set<std::string> counts, fractions;
  for (const fs::path& file : files) {
    for_each_number(file.filename(), [&](const auto& digits, const auto& place, const auto&) {
      if (digits.size() > 1 && digits.back() == '0') counts.insert(place);
      if (digits.size() > 1 && digits.front() == '0') fractions.insert(place);
    });
  }
  for (const std::string& place : fractions) counts.erase(place);
  return counts;
}

/// With each number padded to one width, so that text sorts as numbers do.
std::string sort_key(const std::string& name, const std::set<std::string>& counts) {
  constexpr std::size_t kDigits = 24;
  std::string key;
  for_each_number(name, [&](const auto& digits, const auto& place, const auto& next) {
    const std::string zeros(digits.empty() ? 0 : kDigits - std::min(kDigits, digits.size()), '0');
    key += (place.empty() || counts.count(place) != 0 ? zeros + digits : digits + zeros) + next;
  });
  return key;
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  if (access(path_.c_str(), R_OK) != 0) throw std::system_error(errno, std::generic_category());
  if (std::filesystem::is_directory(path_)) refuse("it is a folder, not a file");
  if (!std::filesystem::is_regular_file(path_)) refuse("it is not a regular file");
  size_ = std::filesystem::file_size(path_);
  if (size_ == 0) refuse("the file is empty");
}

void InputFile::read(std::uint64_t offset, void* to, std::size_t bytes) const {
  std::ifstream file(path_, std::ios::binary);
  if (!file.seekg(offset).read(static_cast<char*>(to), bytes)) refuse("it is cut short");
}

void InputFile::require_end(std::uint64_t offset) const {
  constexpr std::string_view kPadding("\0\r\n ", 4);  // PCL fills a last page with zeros
  if (!trimmed(text(std::min(offset, size_), 1 << 16), kPadding).empty()) {
    refuse("it has {} bytes more than its header describes", size_ - offset);
  }
}

std::string InputFile::text(std::uint64_t offset, std::uint64_t max_bytes) const {
  std::string bytes(std::min(max_bytes, size_ - offset), '\0');
  read(offset, bytes.data(), bytes.size());
  return bytes;
}

std::vector<fs::path> list_files(const fs::path& path, const char* things,
                                 const std::function<bool(const fs::path&)>& is_wanted) {
  if (std::error_code unknown; !fs::is_directory(path, unknown)) return {path};
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    if (name.front() != '.' && !entry.is_directory() && is_wanted(entry.path())) {
      files.push_back(entry.path());
    }
  }
  if (files.empty()) throw InvalidArgument(path.string() + ": the folder holds no " + things);
  const std::set<std::string> counts = places_of_counts(files);
  std::vector<std::pair<std::string, fs::path>> found;
  found.reserve(files.size());
  for (const fs::path& file : files) found.emplace_back(sort_key(file.filename(), counts), file);
  std::sort(found.begin(), found.end());
  std::transform(found.begin(), found.end(), files.begin(),
                 [](const auto& each) { return each.second; });
  return files;
}

}  // namespace voxpix::datasets
