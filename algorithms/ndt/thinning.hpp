#pragma once

#include <cstddef>

#include <voxpix/point_view.hpp>

#include "ndt/voxel.hpp"

// The voxel filter's arithmetic. Its sums are integers, so their order does not matter.
namespace voxpix::ndt::detail {

/// A cloud to thin, and the sensor's motion while it was measured.
struct Sweep {
  PointView points;
  float leaf;
  const float* phases = nullptr;  // from 0 to 1; without them the points stay where they are
  std::size_t phase_stride = 0;   // in floats
  Float3 shift{};                 // over the whole sweep, along the sensor's axes
  Float3 turn{};                  // a rotation vector

  VOXPIX_HD Level grid() const { return {leaf, 1 / leaf, 0, 0, 1}; }

  /// As the sensor would have seen it halfway through the sweep.
  VOXPIX_HD Float3 deskew(const Float3& point, float phase) const {
    const float share = phase - 0.5F;
    const Float3 half = 0.5F * share * turn;
    const float squared = dot(half, half);
    const Float3 tangent = (1 + squared * (1.0F / 3 + squared * (2.0F / 15))) * half;
    const Float3 aside = cross(tangent, point);
    return point + 2 / (1 + dot(tangent, tangent)) * (aside + cross(tangent, aside)) +
           share * shift;
  }

  /// Returns false for a point to drop.
  VOXPIX_HD bool load(std::size_t index, Float3& point) const {
    point = load_point(points[index]);
    if (!is_usable(point)) return false;
    if (phases == nullptr) return true;
    point = deskew(point, phases[index * phase_stride]);
    return is_usable(point);
  }
};

/// The points of one cube.
struct Cube {
  long long sums[3];
  unsigned points;
  unsigned first;  // the index of the earliest
};

/// A point out of the keys' reach gets a cube of its own, whose key is this and its index.
constexpr CellKey kOutOfReach = CellKey{1} << 63;

VOXPIX_HD CellKey cube_of(const Float3& point, const Level& grid, unsigned index, Cube& alone) {
  const Float3 cell = cell_of(point, grid);
  alone = {{}, 1, index};
  if (!in_reach(cell)) return kOutOfReach | index;
  alone.sums[0] = steps_from_centre(point.x, cell.x, grid);
  alone.sums[1] = steps_from_centre(point.y, cell.y, grid);
  alone.sums[2] = steps_from_centre(point.z, cell.z, grid);
  return key_of(cell);
}

/// A point that is alone keeps its bits.
VOXPIX_HD Float3 centroid_of(const Cube& cube, CellKey key, const Sweep& sweep) {
  Float3 point;
  if (cube.points == 1) {
    sweep.load(cube.first, point);
    return point;
  }
  const double step = 1 / (sweep.grid().inverse_size * Moments::kSteps);
  const auto mean = [&](int cell, long long sum) {
    return static_cast<float>(((cell + 0.5) * Moments::kSteps + 1.0 * sum / cube.points) * step);
  };
  const Vector3<int> cell = cell_from_key(key);
  return {mean(cell.x, cube.sums[0]), mean(cell.y, cube.sums[1]), mean(cell.z, cube.sums[2])};
}

}  // namespace voxpix::ndt::detail
