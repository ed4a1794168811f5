#include "problems/lcm/frames.hpp"

#include <algorithm>
#include <set>

#include <opencv2/imgcodecs.hpp>

#include <voxpix/error.hpp>

#include "files/folder.hpp"
#include "files/input_file.hpp"

namespace voxpix::lcm {

namespace fs = std::filesystem;
namespace {

/// By extension, so that a frame that cannot be decoded is reported and not passed over.
bool is_picture(const fs::path& file) {
  static const std::set<std::string> unwritable = {".avif", ".gif", ".heic", ".heif", ".jfif"};
  const std::string extension = datasets::extension_of(file);
  return cv::haveImageWriter(extension) || unwritable.count(extension) != 0;
}

}  // namespace

std::vector<fs::path> list_frames(const fs::path& path) {
  return datasets::list_files(path, "images", is_picture);
}

}  // namespace voxpix::lcm
