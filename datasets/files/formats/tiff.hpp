#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <opencv2/core/mat.hpp>

// TIFF, by libtiff. These throw the cause without the file's name.
namespace voxpix::datasets {

/// Where each page starts. Thumbnails are no pages.
std::vector<std::uint64_t> find_tiff_pages(const std::filesystem::path& path);

struct TiffPage {
  cv::Mat pixels;  // with the file's own values: grey or BGR, and perhaps alpha after that
  bool is_premultiplied;
  int orientation;  // as in EXIF
};

TiffPage read_tiff_page(const std::filesystem::path& path, std::uint64_t start);

}  // namespace voxpix::datasets
