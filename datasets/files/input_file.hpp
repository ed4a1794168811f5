#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace voxpix::datasets {

constexpr std::size_t kLongestHeader = 1 << 20;

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// A readable file with something in it; the constructor throws the cause if it is not.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  /// Exactly these bytes.
  void read(std::uint64_t offset, void* to, std::size_t bytes) const;

  /// Up to `max_bytes` bytes.
  std::string text(std::uint64_t offset, std::uint64_t max_bytes = UINT64_MAX) const;

  /// Throws the cause if more than padding follows `offset`, which means that the header is wrong.
  void require_end(std::uint64_t offset) const;

 private:
  std::filesystem::path path_;
  std::uint64_t size_;
};

/// A folder's wanted files in natural order, and without hidden ones. 2 is before 10, and 1.25
/// before 1.5 unless a name such as 1.10 shows that they count. Any other path stands for itself.
/// Throws InvalidArgument if there are no `things`.
std::vector<std::filesystem::path> list_files(
    const std::filesystem::path& path, const char* things,
    const std::function<bool(const std::filesystem::path&)>& is_wanted);

}  // namespace voxpix::datasets
