#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

namespace voxpix::datasets {

// TIFF, by libtiff. These throw the cause without the file's name.

/// Where each page starts. Thumbnails are no pages.
std::vector<std::uint64_t> find_tiff_pages(const std::filesystem::path& path);

struct TiffPage {
  cv::Mat pixels;  // with the file's own values: grey or BGR, and perhaps alpha after that
  bool is_premultiplied;
  int orientation;  // as in EXIF
};

TiffPage read_tiff_page(const std::filesystem::path& path, std::uint64_t start);

// What a viewer does to a picture's stored pixels.

/// Without its last channel, if that is alpha, as it is of two or four.
cv::Mat over_white(const cv::Mat& image, bool is_premultiplied);

/// The same, with the other channels as they are stored.
cv::Mat without_alpha(const cv::Mat& image);

bool has_transparency(const cv::Mat& image);

/// `orientation` is EXIF's, from 1 to 8.
cv::Mat upright(const cv::Mat& image, int orientation);

/// 1 if the block gives none.
int orientation_in_exif(std::string block);

/// OpenCV 4.6 does not look for it.
std::string exif_of_webp(const std::string& file);

bool is_animated_webp(const std::string& file);

}  // namespace voxpix::datasets
