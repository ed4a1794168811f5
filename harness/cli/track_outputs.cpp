#include "cli/track_outputs.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include "files/image.hpp"

namespace voxpix::cli {

std::string kitti_line(const Pose& pose) {
  const Eigen::Matrix<double, 3, 4, Eigen::RowMajor> rows = pose.affine();
  return fmt::format("{:.9f}\n", fmt::join(rows.data(), rows.data() + rows.size(), " "));
}

std::string tum_line(const Pose& pose, const std::filesystem::path& scan, std::size_t index) {
  // Seconds since 1970 have 10 digits. Any that follow them, with a point or without, are a
  // fraction.
  constexpr std::size_t kSeconds = 10;
  std::string time = scan.stem();
  if (time.find('.') == kSeconds) time.erase(kSeconds, 1);
  const bool is_stamp = time.size() >= kSeconds && time[0] != '0' &&
                        time.find_first_not_of("0123456789") == std::string::npos;
  time = is_stamp ? (time + "0").insert(kSeconds, ".") : std::to_string(index);
  const Eigen::Quaterniond turn(pose.linear());
  return fmt::format("{} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f} {:.9f}\n", time, pose(0, 3),
                     pose(1, 3), pose(2, 3), turn.x(), turn.y(), turn.z(), turn.w());
}

void write_path_picture(const std::filesystem::path& file, const Places& map, const Places& path,
                        double voxel_size) {
  constexpr double kPixels = 1200, kMarginVoxels = 40;
  // Around the path, since a map may be far larger than the part of it that was seen.
  Eigen::AlignedBox2d near, seen;
  for (const auto& [x, y, z] : path) seen.extend(Eigen::Vector2d(x, y));
  const Eigen::Vector2d margin = Eigen::Vector2d::Constant(kMarginVoxels * voxel_size);
  near = {seen.min() - margin, seen.max() + margin};
  for (const auto& [x, y, z] : map) {
    if (near.contains(Eigen::Vector2d(x, y))) seen.extend(Eigen::Vector2d(x, y));
  }
  const Eigen::Vector2d corner = seen.min().array() - 2 * voxel_size,
                        size = seen.sizes().array() + 4 * voxel_size;
  const double scale = kPixels / size.maxCoeff();
  cv::Mat1f shade(cvCeil(scale * size.y()), cvCeil(scale * size.x()), 255.0F);
  const auto pixel = [&](const std::array<double, 3>& place) {
    return cv::Point(cvRound(scale * (place[0] - corner.x())),
                     shade.rows - cvRound(scale * (place[1] - corner.y())));
  };
  const int side = std::max(1, cvRound(0.7 * scale * voxel_size));
  for (const auto& mean : map) {
    if (!near.contains(Eigen::Vector2d(mean[0], mean[1]))) continue;
    const cv::Rect square =
        cv::Rect(pixel(mean) - cv::Point(side / 2, side / 2), cv::Size(side, side)) &
        cv::Rect({}, shade.size());
    if (!square.empty()) shade(square) *= 0.85;
  }
  cv::Mat picture;
  shade.convertTo(picture, CV_8U);
  cv::cvtColor(picture, picture, cv::COLOR_GRAY2BGR);
  std::vector<cv::Point> line(path.size());
  std::transform(path.begin(), path.end(), line.begin(), pixel);
  cv::polylines(picture, line, false, {40, 40, 220}, 3, cv::LINE_AA);
  cv::circle(picture, line.front(), 7, {60, 160, 30}, cv::FILLED, cv::LINE_AA);
  const double bar = std::pow(10, std::floor(std::log10(size.x() / 3)));
  const cv::Point left(15, picture.rows - 15);
  cv::line(picture, left, left + cv::Point(cvRound(scale * bar), 0), {0, 0, 0}, 2);
  cv::putText(picture, fmt::format("{:g} m", bar), left - cv::Point(0, 8), cv::FONT_HERSHEY_SIMPLEX,
              0.6, {0, 0, 0}, 1, cv::LINE_AA);
  datasets::write_image(file, picture);
}

}  // namespace voxpix::cli
