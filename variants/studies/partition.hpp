#pragma once

#include <cstddef>
#include <vector>

#include <voxpix/point_view.hpp>

namespace voxpix::detail {

enum class SplitRule {
  height,  ///< Slabs of equal thickness between the lowest and the highest finite z
  count,   ///< Runs of consecutive points, equal to within one point
};

/// How to divide work among GPUs. Naming a device twice gives it two shares.
struct Split {
  std::vector<int> devices{0};
  SplitRule rule = SplitRule::count;
};

/// Divides a cloud on the host into shares. It allocates only when its input grows.
class Partition {
 public:
  /// By height, a point whose z is not finite goes to the first share. A share may be empty.
  void divide(PointView points, SplitRule rule, std::size_t shares);

  /// The number of points in each share.
  const std::vector<std::size_t>& loads() const { return loads_; }

  /// Copies x, y and z of a share's points, in their order, to the start of `to`.
  void gather(PointView points, std::size_t share, MutablePointView to) const;
  /// The reverse.
  void scatter(PointView from, std::size_t share, MutablePointView points) const;

 private:
  std::vector<std::size_t> loads_;
  std::vector<std::size_t> starts_;  // of each share in `order_`
  std::vector<std::size_t> order_;   // the points' indices, share after share
};

}  // namespace voxpix::detail
