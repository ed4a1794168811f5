#include "files/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "files/cloud_formats.hpp"
#include "files/file_error.hpp"
#include "ndt/parameters.hpp"

namespace voxpix::datasets {
namespace {

constexpr std::size_t kSamples = 4096;

bool is_no_return(const Position& position) { return position == Position{}; }

/// The median of a sample, which stray points cannot drag, in whole metres.
Position choose_origin(const CloudTable& table) {
  std::vector<Position> sample;
  std::size_t usable = 0;
  const std::size_t step = table.size() / kSamples + 1;
  for (std::size_t index = 0; index < table.size(); ++index) {
    const Position position = table.position(index);
    if (is_finite(position) && !is_no_return(position) && usable++ % step == 0) {
      sample.push_back(position);
    }
  }
  Position origin{};
  bool far = false;
  for (int axis = 0; axis < 3 && !sample.empty(); ++axis) {
    const auto middle = sample.begin() + sample.size() / 2;
    std::nth_element(sample.begin(), middle, sample.end(),
                     [axis](const Position& a, const Position& b) { return a[axis] < b[axis]; });
    origin[axis] = std::round((*middle)[axis]);
    far = far || std::abs(origin[axis]) > ndt::detail::kMaxLocalMetres;
  }
  return far ? origin : Position{};
}

std::array<float, 4> relative_to(const Position& origin, const Position& position) {
  constexpr std::array<float, 4> kNoReturn{0, 0, 0, 1};
  if (is_no_return(position)) return kNoReturn;
  std::array<float, 4> point = kNoReturn;
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] = static_cast<float>(position[axis] - origin[axis]);
    if (!std::isfinite(point[axis])) throw InvalidArgument("a point is too far out for floats");
  }
  if (point == kNoReturn) point[0] = std::numeric_limits<float>::min();
  return point;
}

/// Of the finite points, under the names that lidars' drivers use.
std::vector<float> read_phases(const CloudTable& table) {
  const auto field = std::find_if(table.fields.begin(), table.fields.end(), [](const Field& each) {
    constexpr std::array kNames{"t", "time", "timestamp", "time_stamp", "offset_time"};
    return each.count == 1 && std::count(kNames.begin(), kNames.end(), each.name) != 0;
  });
  if (field == table.fields.end()) return {};
  std::vector<double> times;
  double first = INFINITY, last = -first;
  for (std::size_t index = 0; index < table.size(); ++index) {
    const Position position = table.position(index);
    if (!is_finite(position)) continue;
    const double time =
        times.emplace_back(load_double(table.point(index) + field->offset, field->type));
    if (is_no_return(position) || !std::isfinite(time)) continue;
    first = std::min(first, time);
    last = std::max(last, time);
  }
  if (!(first < last)) return {};
  std::vector<float> phases(times.size());
  std::transform(times.begin(), times.end(), phases.begin(),
                 [&](double time) { return static_cast<float>((time - first) / (last - first)); });
  return phases;
}

}  // namespace

Cloud read_cloud(const std::filesystem::path& path, const CloudOptions& options) {
  const CloudTable table = read_table(path, options);
  return naming_file(path, [&] {
    Cloud cloud;
    cloud.origin = options.origin ? *options.origin : choose_origin(table);
    cloud.points.reserve(table.size());
    for (std::size_t index = 0; index < table.size(); ++index) {
      const Position position = table.position(index);
      if (is_finite(position)) cloud.points.push_back(relative_to(cloud.origin, position));
    }
    cloud.dropped = table.size() - cloud.points.size();
    cloud.phases = read_phases(table);
    return cloud;
  });
}

void write_moved_cloud(const std::filesystem::path& input, const Pose& pose,
                       const std::filesystem::path& output, const CloudOptions& options) {
  CloudTable table = read_table(input, options);
  const auto move = [&](const Position& position) {
    if (is_no_return(position)) return position;
    const Eigen::Vector3d moved = pose * Eigen::Vector3d(position.data());
    return Position{moved.x(), moved.y(), moved.z()};
  };
  table.widen_for(move);
  table.turn_normals(pose);
  table.move_points(move);
  write_table(output, table, options.bin_floats);
}

}  // namespace voxpix::datasets
