#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <voxpix/edge_types.hpp>

#include "common/host_device.hpp"

// The per-pixel mathematics, for host and device.
namespace voxpix::edge::detail {

/// Wide enough for a squared gradient, and for a gradient times 2^17.
template <class Pixel>
using Magnitude = std::conditional_t<sizeof(Pixel) == 1, std::int32_t, std::int64_t>;

/// The line along which a pixel meets its two neighbours, in steps of 45° from +x towards +y.
enum class Direction : std::uint8_t { horizontal, falling, vertical, rising };

constexpr int kTanUnit = 1 << 15;
constexpr int kTan22 = 13573;  // tan 22.5°, in those units
constexpr int kTan67 = kTan22 + 2 * kTanUnit;

template <class Pixel>
struct Gradient {
  Magnitude<Pixel> x;
  Magnitude<Pixel> y;

  /// Squared for L2.
  VOXPIX_HD Magnitude<Pixel> magnitude(Norm norm) const {
    return norm == Norm::l2 ? x * x + y * y : std::abs(x) + std::abs(y);
  }

  VOXPIX_HD Direction direction() const {
    const auto rise = std::abs(y) * kTanUnit;
    if (rise < std::abs(x) * kTan22) return Direction::horizontal;
    if (rise > std::abs(x) * kTan67) return Direction::vertical;
    return (x ^ y) < 0 ? Direction::rising : Direction::falling;
  }
};

/// `at(dx, dy)` gives the pixels around the centre.
template <class Pixel, class Neighbourhood>
VOXPIX_HD Gradient<Pixel> sobel(Neighbourhood at) {
  const int falling = at(1, 1) - at(-1, -1);
  const int rising = at(1, -1) - at(-1, 1);
  return {falling + rising + 2 * (at(1, 0) - at(-1, 0)),
          falling - rising + 2 * (at(0, 1) - at(0, -1))};
}

/// The pixel of a frame that is nearest to (x, y), which replicates the border.
template <class Pixel>
VOXPIX_HD Pixel nearest_pixel(const ImageView<const Pixel>& frame, int x, int y) {
  return frame.row(std::clamp(y, 0, frame.height - 1))[std::clamp(x, 0, frame.width - 1)];
}

template <class Pixel>
VOXPIX_HD Gradient<Pixel> gradient_at(const ImageView<const Pixel>& frame, int x, int y) {
  return sobel<Pixel>([&](int dx, int dy) { return nearest_pixel(frame, x + dx, y + dy); });
}

/// Non-maximum suppression; `at(dx, dy)` gives the magnitudes around the centre. On a row or a
/// column the first of two equals survives, and on a diagonal neither does.
template <class Neighbourhood>
VOXPIX_HD bool is_maximum(Direction direction, Neighbourhood at) {
  const int dx = direction == Direction::vertical ? 0 : direction == Direction::rising ? -1 : 1;
  const int dy = direction == Direction::horizontal ? 0 : 1;
  const int wins_ties = dx == 0 || dy == 0 ? 1 : 0;
  return at(0, 0) > at(-dx, -dy) && at(0, 0) + wins_ties > at(dx, dy);
}

/// Writes one pixel of each map that is wanted. A double's root is correctly rounded on every
/// processor, so all give the same float.
template <class Pixel>
VOXPIX_HD void write_maps(const GradientMaps& maps, int x, int y, int frame,
                          const Gradient<Pixel>& gradient, Norm norm) {
  const auto magnitude = static_cast<double>(gradient.magnitude(norm));
  if (maps.magnitude.data != nullptr) {
    maps.magnitude.row(y, frame)[x] = norm == Norm::l2 ? std::sqrt(magnitude) : magnitude;
  }
  if (maps.direction.data != nullptr) {
    maps.direction.row(y, frame)[x] =
        magnitude == 0 ? 0 : 45 * static_cast<int>(gradient.direction());
  }
}

}  // namespace voxpix::edge::detail
