#pragma once

#include <array>
#include <iterator>
#include <vector>

#include <voxpix/pose.hpp>

namespace voxpix {

/// Lets floats stand for coordinates as large as UTM's, by keeping them relative to an origin.
/// Within 10 km of it they are good to a millimetre.
struct LocalFrame {
  std::array<double, 3> origin{};

  /// `points` is a container of things with `[0]`, `[1]` and `[2]`, such as Eigen::Vector3d.
  template <class Range>
  std::vector<std::array<float, 3>> to_floats(const Range& points) const {
    std::vector<std::array<float, 3>> floats;
    floats.reserve(std::size(points));
    for (const auto& point : points) {
      floats.push_back({static_cast<float>(point[0] - origin[0]),
                        static_cast<float>(point[1] - origin[1]),
                        static_cast<float>(point[2] - origin[2])});
    }
    return floats;
  }

  /// A pose into the world, as one into this frame. A scan in its sensor's frame needs no `source`.
  Pose to_local(const Pose& pose, const LocalFrame& source = {{}}) const {
    return between(pose, source, *this, 1);
  }

  /// The reverse.
  Pose to_world(const Pose& pose, const LocalFrame& source = {{}}) const {
    return between(pose, source, *this, -1);
  }

 private:
  /// In scalars, which is several times as fast as Eigen here. A search does this for each guess.
  static Pose between(const Pose& pose, const LocalFrame& source, const LocalFrame& target,
                      double sign) {
    Pose moved = pose;
    for (int row = 0; row < 3; ++row) {
      const double turned = pose(row, 0) * source.origin[0] + pose(row, 1) * source.origin[1] +
                            pose(row, 2) * source.origin[2];
      moved(row, 3) = (pose(row, 3) - sign * target.origin[row]) + sign * turned;
    }
    return moved;
  }
};

}  // namespace voxpix
