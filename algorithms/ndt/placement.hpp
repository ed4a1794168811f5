#pragma once

#include "ndt/motion.hpp"
#include "ndt/voxel.hpp"

// Where a point goes in a map, and what a map keeps. A product of two floats is exact in a double,
// so a fused multiply-add changes nothing here, and every processor builds the same map.
namespace voxpix::ndt::detail {

/// The finest level reaches least far.
VOXPIX_HD bool in_reach(const Float3& point, const Levels& levels) {
  return in_reach(cell_of(point, levels.at[levels.count - 1]));
}

/// A scan's pose in a map's own frame.
struct Placement {
  bool moves = false;
  Rotation<float> rotation{};
  Vector3<double> shift{};

  VOXPIX_HD Float3 moved(const Float3& point) const {
    const auto along = [&](const Float3& row, double by) {
      return static_cast<float>(1.0 * row.x * point.x + 1.0 * row.y * point.y +
                                1.0 * row.z * point.z + by);
    };
    return {along(rotation.rows[0], shift.x), along(rotation.rows[1], shift.y),
            along(rotation.rows[2], shift.z)};
  }

  /// Moves `point`, and returns whether it goes into the map.
  VOXPIX_HD bool place(Float3& point, const Levels& levels) const {
    if (!is_usable(point)) return false;
    if (moves) point = moved(point);
    return in_reach(point, levels);
  }
};

struct Ball {
  Float3 centre{};
  float radius = INFINITY;

  VOXPIX_HD bool touches(CellKey key, const Level& level) const {
    const auto gap = [&](int cell, float coordinate) {
      const double outside = std::fabs((cell + 0.5) * level.size - coordinate) - 0.5 * level.size;
      const double rounded = static_cast<float>(outside);
      return outside > 0 ? rounded * rounded : 0;
    };
    const Vector3<int> cell = cell_from_key(key);
    return gap(cell.x, centre.x) + gap(cell.y, centre.y) + gap(cell.z, centre.z) <=
           1.0 * radius * radius;
  }
};

}  // namespace voxpix::ndt::detail
