#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <opencv2/core/mat.hpp>

// These throw InvalidArgument, naming the file.
namespace voxpix::datasets {

/// The images in a folder, by name, or else the path itself. A folder with none is refused.
std::vector<std::filesystem::path> list_images(const std::filesystem::path& path);

/// One page of an image file.
struct Page {
  std::filesystem::path file;
  std::size_t number = 0;   // from 1 in a TIFF of several, and else 0
  std::uint64_t start = 0;  // in a TIFF
};

std::vector<Page> list_pages(const std::filesystem::path& path);

/// The image as a viewer shows it, upright and over white, at its own depth: floats too. It is
/// grey, unless it has colour and `keeps_colour`. Further pages are left out, with a line on
/// standard error.
cv::Mat read_image(const std::filesystem::path& path, bool keeps_colour = false);

/// The grey values that the file holds, also where it is transparent.
cv::Mat read_stored_image(const std::filesystem::path& path);

/// `read_image` for edges: it refuses all but 8 and 16 unsigned bits.
cv::Mat read_unsigned_image(const std::filesystem::path& path, bool keeps_colour = false);

/// For infrared: any other depth than those becomes floats.
cv::Mat read_infrared_image(const Page& page);

/// Refuses, before any work is done, a name that `write_image` would.
void check_image_output(const std::filesystem::path& path);

/// Writes the image whole or not at all, in the format of the extension.
void write_image(const std::filesystem::path& path, const cv::Mat& image);

/// A TIFF gets the floats themselves, and any other format a picture from the least to the largest.
void write_map(const std::filesystem::path& path, const cv::Mat& map);

}  // namespace voxpix::datasets
