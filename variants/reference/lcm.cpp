#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "engines.hpp"
#include "lcm/host_engine.hpp"
#include "lcm/packed_image.hpp"

namespace voxpix::lcm::detail {
namespace {

/// Integers on a frame and on a margin around it.
class Plane {
 public:
  /// Holds value(x, y) everywhere.
  template <class Function>
  Plane(int width, int height, int margin_x, int margin_y, Function value)
      : stride_(width + 2 * margin_x),
        origin_(margin_y * stride_ + margin_x),
        values_(stride_ * (height + 2 * margin_y)) {
    for (int y = -margin_y; y < height + margin_y; ++y) {
      for (int x = -margin_x; x < width + margin_x; ++x) {
        values_[origin_ + y * stride_ + x] = value(x, y);
      }
    }
  }

  int operator()(int x, int y) const { return values_[origin_ + y * stride_ + x]; }

 private:
  std::ptrdiff_t stride_;
  std::ptrdiff_t origin_;
  std::vector<int> values_;
};

/// Folds the size x size cell about each pixel, out to one cell beyond the frame.
template <class Pixel, class Fold>
Plane fold_cells(ImageView<const Pixel> frame, int size, Fold fold) {
  const int half = size / 2;
  const Plane padded(frame.width, frame.height, size + half, size + half, [&](int x, int y) {
    return frame.row(std::clamp(y, 0, frame.height - 1))[std::clamp(x, 0, frame.width - 1)];
  });
  const Plane rows(frame.width, frame.height, size, size + half, [&](int x, int y) {
    int value = 0;
    for (int dx = -half; dx <= half; ++dx) value = fold(value, padded(x + dx, y));
    return value;
  });
  return Plane(frame.width, frame.height, size, size, [&](int x, int y) {
    int value = 0;
    for (int dy = -half; dy <= half; ++dy) value = fold(value, rows(x, y + dy));
    return value;
  });
}

/// Half of the outer cells; the others lie opposite.
constexpr std::pair<int, int> kDirections[] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}};

float lcm_at(const Plane& sums, std::int64_t brightest, int x, int y, int size) {
  int largest_sum = 1;
  for (const auto& [dx, dy] : kDirections) {
    largest_sum = std::max(
        {largest_sum, sums(x + dx * size, y + dy * size), sums(x - dx * size, y - dy * size)});
  }
  return static_cast<float>(brightest * brightest * size * size) / static_cast<float>(largest_sum);
}

float mpcm_at(const Plane& sums, int x, int y, int size) {
  const std::int64_t centre = sums(x, y);
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const auto& [dx, dy] : kDirections) {
    least = std::min(least, (centre - sums(x + dx * size, y + dy * size)) *
                                (centre - sums(x - dx * size, y - dy * size)));
  }
  return static_cast<float>(least) * (1 / static_cast<float>(size * size * size * size));
}

template <class Function>
void raise_to(ImageView<float> map, Function contrast) {
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) map.row(y)[x] = std::max(map.row(y)[x], contrast(x, y));
  }
}

float threshold_of(ImageView<const float> map, double k) {
  const auto mean_of = [&](auto function) {
    double total = 0;
    for (int y = 0; y < map.height; ++y) {
      for (int x = 0; x < map.width; ++x) total += function(map.row(y)[x]);
    }
    return total / static_cast<double>(map.pixels());
  };
  const double mean = mean_of([](double value) { return value; });
  const double variance = mean_of([&](double value) { return (value - mean) * (value - mean); });
  return static_cast<float>(mean + k * std::sqrt(variance));
}

class ReferenceEngine final : public HostEngine<ReferenceEngine> {
 public:
  explicit ReferenceEngine(Parameters parameters) : parameters_(std::move(parameters)) {}

  template <class Pixel>
  ImageView<const float> compute(ImageView<const Pixel> frames, const Marks& marks) {
    const auto maps = resize_image(storage_, frames.width, frames.height, frames.frames);
    std::fill(storage_.begin(), storage_.end(), std::numeric_limits<float>::lowest());
    const double k = parameters_.k.value_or(default_k(parameters_.method));
    for (int frame = 0; frame < frames.frames; ++frame) {
      const ImageView<float> map = maps.frame(frame);
      for (const int size : parameters_.cell_sizes) add_scale(frames.frame(frame), size, map);
      marks.thresholds[frame] = threshold_of(map, k);
      set_bits(map, marks.thresholds[frame], marks.bits.frame(frame));
    }
    return maps;
  }

 private:
  template <class Pixel>
  void add_scale(ImageView<const Pixel> frame, int size, ImageView<float> map) const {
    const Plane sums = fold_cells(frame, size, std::plus<>());
    if (parameters_.method == Method::mpcm) {
      raise_to(map, [&](int x, int y) { return mpcm_at(sums, x, y, size); });
      return;
    }
    const Plane maxima = fold_cells(frame, size, [](int a, int b) { return std::max(a, b); });
    raise_to(map, [&](int x, int y) { return lcm_at(sums, maxima(x, y), x, y, size); });
  }

  Parameters parameters_;
  std::vector<float> storage_;
};

}  // namespace

std::unique_ptr<Engine> make_reference(const Parameters& parameters, const Execution&) {
  return std::make_unique<ReferenceEngine>(parameters);
}

}  // namespace voxpix::lcm::detail
