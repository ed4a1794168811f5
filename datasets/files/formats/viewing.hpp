#pragma once

#include <string>

#include <opencv2/core/mat.hpp>

// What a viewer does to a picture's stored pixels.
namespace voxpix::datasets {

/// Without its last channel, if that is alpha, as it is of two or four.
cv::Mat over_white(const cv::Mat& image, bool is_premultiplied);

/// The same, with the other channels as they are stored.
cv::Mat without_alpha(const cv::Mat& image);

bool has_transparency(const cv::Mat& image);

/// `orientation` is EXIF's, from 1 to 8.
cv::Mat upright(const cv::Mat& image, int orientation);

/// OpenCV 4.6 does not look for it.
int orientation_of_webp(const std::string& file);

}  // namespace voxpix::datasets
