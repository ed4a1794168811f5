#pragma once

#include <filesystem>
#include <vector>

#include <opencv2/core/mat.hpp>

// These throw InvalidArgument, naming the file.
namespace voxpix::datasets {

/// The images in a folder, by name, or else the path itself. A folder with none is refused.
std::vector<std::filesystem::path> list_images(const std::filesystem::path& path);

/// The image in grey at its own depth, turned upright as its EXIF data says. The depth may be any
/// that OpenCV decodes, floats too. Further pages are left out, with a line on standard error.
/// With `keeps_colour`, a colour image has three channels.
cv::Mat read_image(const std::filesystem::path& path, bool keeps_colour = false);

/// The same, for edges: it refuses all but 8 and 16 unsigned bits.
cv::Mat read_unsigned_image(const std::filesystem::path& path, bool keeps_colour = false);

/// The same, for infrared: any other depth becomes floats.
cv::Mat read_infrared_image(const std::filesystem::path& path);

/// Refuses, before any work is done, a name that `write_image` would.
void check_image_output(const std::filesystem::path& path);

/// Writes the image whole or not at all, in the format of the extension.
void write_image(const std::filesystem::path& path, const cv::Mat& image);

/// A TIFF gets the floats themselves, and any other format a picture from the least to the largest.
void write_map(const std::filesystem::path& path, const cv::Mat& map);

}  // namespace voxpix::datasets
