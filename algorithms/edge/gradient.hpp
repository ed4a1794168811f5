#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <voxpix/edge_types.hpp>

#include "edge/pixel.hpp"

// The per-pixel mathematics, for host and device.
namespace voxpix::edge::detail {

/// Wide enough for a squared gradient.
template <class Pixel>
using Magnitude = std::conditional_t<sizeof(Channel<Pixel>) == 1, std::int32_t, std::int64_t>;

/// The line along which a pixel meets its two neighbours, in steps of 45° from +x towards +y.
enum class Direction : std::uint8_t { horizontal, falling, vertical, rising };

constexpr int kTanBits = 15;
constexpr int kTan22 = 13573;  // tan 22.5° with that many bits after the point; tan 67.5° is 2 more

template <class Pixel>
struct Gradient {
  int x;
  int y;

  /// Squared for L2.
  VOXPIX_HD Magnitude<Pixel> magnitude(Norm norm) const {
    return norm == Norm::l2 ? Magnitude<Pixel>{x} * x + Magnitude<Pixel>{y} * y
                            : std::abs(x) + std::abs(y);
  }

  /// Rounding the product up or down keeps each comparison exact, and within 32 bits.
  VOXPIX_HD Direction direction() const {
    const unsigned run = std::abs(x), rise = std::abs(y);
    const unsigned shallow = run * kTan22;
    if (rise < (shallow + (1 << kTanBits) - 1) >> kTanBits) return Direction::horizontal;
    if (rise > 2 * run + (shallow >> kTanBits)) return Direction::vertical;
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

/// Of the first channel with the largest magnitude.
template <class Pixel>
VOXPIX_HD Gradient<Pixel> strongest_gradient_at(const ImageView<const Pixel>& frame, int x, int y,
                                                Norm norm) {
  Gradient<Pixel> best{};
  for (int channel = 0; channel < kChannels<Pixel>; ++channel) {
    const auto gradient = sobel<Pixel>([&](int dx, int dy) {
      const Pixel pixel = nearest_pixel(frame, x + dx, y + dy);
      return channels_of(&pixel)[channel];
    });
    if (gradient.magnitude(norm) > best.magnitude(norm)) best = gradient;
  }
  return best;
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
  if (maps.dx.data != nullptr) maps.dx.row(y, frame)[x] = gradient.x;
  if (maps.dy.data != nullptr) maps.dy.row(y, frame)[x] = gradient.y;
}

}  // namespace voxpix::edge::detail
