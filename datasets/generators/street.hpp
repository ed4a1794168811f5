#pragma once

#include <vector>

#include "generators/scan_pair.hpp"

namespace voxpix::datasets {

/// A straight street along x, with buildings, parked cars, poles and trees. The ground is at
/// z = -1.73, so the identity is the pose of a lidar on a car's roof.
class Street {
 public:
  /// It can be driven from x = 0 to x = `length`.
  explicit Street(std::uint64_t seed, double length = 0);

  /// A corridor along x instead, 4 m wide and longer than the lidar's range. With `doors`, frames
  /// stand out from its walls; without, nothing shows a move along it.
  static Street corridor(std::uint64_t seed, bool doors);

  /// One turn of a 16-beam lidar (-15 to 15 degrees, 100 m, 2 cm of range noise) in the sensor's
  /// frame, with about `points` returns.
  Points scan(const Pose& sensor, std::size_t points, Random& random) const;

 private:
  Street() = default;

  struct Solid {
    Triple centre;
    Triple half_size;
    bool round;  // an ellipsoid, else a box

    double distance_along(const Triple& origin, const Triple& direction) const;
  };

  void line_one_side(double side, double length, Random& random);

  std::vector<Solid> solids_;
};

/// Two scans half a metre and a degree apart, as a car at 5 m/s takes them.
ScanPair street_pair(std::uint64_t seed, std::size_t points = 30000);
/// The same in a corridor.
ScanPair corridor_pair(std::uint64_t seed, bool doors, std::size_t points = 30000);

}  // namespace voxpix::datasets
