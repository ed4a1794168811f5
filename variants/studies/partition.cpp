#include "studies/partition.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace voxpix::detail {
namespace {

constexpr std::size_t kXyzBytes = 3 * sizeof(float);

class Slabs {
 public:
  Slabs(PointView points, std::size_t count) : last_(count - 1) {
    double top = -HUGE_VAL;
    for (std::size_t index = 0; index < points.size; ++index) {
      const double z = points[index][2];
      if (!std::isfinite(z)) continue;
      bottom_ = std::min(bottom_, z);
      top = std::max(top, z);
    }
    per_metre_ = top > bottom_ ? count / (top - bottom_) : 0;
  }

  std::size_t holding(float z) const {
    if (!std::isfinite(z)) return 0;
    return std::min(last_, static_cast<std::size_t>((z - bottom_) * per_metre_));
  }

 private:
  std::size_t last_;
  double bottom_ = HUGE_VAL;
  double per_metre_;
};

}  // namespace

void Partition::divide(PointView points, SplitRule rule, std::size_t shares) {
  loads_.assign(shares, 0);
  starts_.resize(shares);
  order_.resize(points.size);
  if (rule == SplitRule::count) {
    for (std::size_t share = 0; share < shares; ++share) {
      starts_[share] = points.size * share / shares;
      loads_[share] = points.size * (share + 1) / shares - starts_[share];
    }
    std::iota(order_.begin(), order_.end(), 0);
    return;
  }
  // A counting sort. Filling each share from its end leaves `starts_` at the starts.
  const Slabs slabs(points, shares);
  for (std::size_t index = 0; index < points.size; ++index) {
    ++loads_[slabs.holding(points[index][2])];
  }
  std::partial_sum(loads_.begin(), loads_.end(), starts_.begin());
  for (std::size_t index = points.size; index-- > 0;) {
    order_[--starts_[slabs.holding(points[index][2])]] = index;
  }
}

void Partition::gather(PointView points, std::size_t share, MutablePointView to) const {
  for (std::size_t index = 0; index < loads_[share]; ++index) {
    std::memcpy(to[index], points[order_[starts_[share] + index]], kXyzBytes);
  }
}

void Partition::scatter(PointView from, std::size_t share, MutablePointView points) const {
  for (std::size_t index = 0; index < loads_[share]; ++index) {
    std::memcpy(points[order_[starts_[share] + index]], from[index], kXyzBytes);
  }
}

}  // namespace voxpix::detail
