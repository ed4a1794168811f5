#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "edge/pixel.hpp"
#include "engines.hpp"

namespace voxpix::edge::detail {
namespace {

/// cv::Canny's definition, one step after another.
class Reference final : public EngineFor<Reference> {
 public:
  explicit Reference(const Parameters& parameters) : EngineFor(parameters) {}

  template <class Pixel>
  void run(const Job<Pixel>& job) {
    check_job_on_host(job);
    const double cap = sizeof(Channel<Pixel>) == 1 ? 32767 : INFINITY;
    double low = parameters_.low;
    double high = parameters_.high.value_or(low);
    if (low > high) std::swap(low, high);

    width_ = job.image.width;
    height_ = job.image.height;
    magnitudes_.resize(std::size_t{1} * width_ * height_);
    gradients_.resize(magnitudes_.size());
    for (int frame = 0; frame < job.image.frames; ++frame) {
      for (int channel = 0; channel < kChannels<Pixel>; ++channel) {
        read_channel(job.image.frame(frame), channel);
        if (parameters_.blur != 0) blur();
        find_gradients(channel == 0);
      }
      suppress(on_magnitude(low, cap), on_magnitude(high, cap), job.edges.frame(frame));
      if (low < high) follow_weak_edges(job.edges.frame(frame));
      if (job.wants_maps()) copy_maps(job.maps, frame);
    }
  }

 private:
  static constexpr std::uint8_t kWeak = 1;

  bool squared() const { return parameters_.norm == Norm::l2; }
  bool inside(int x, int y) const { return x >= 0 && x < width_ && y >= 0 && y < height_; }
  std::size_t index(int x, int y) const { return std::size_t{1} * y * width_ + x; }
  double magnitude(int x, int y) const { return inside(x, y) ? magnitudes_[index(x, y)] : 0; }

  double on_magnitude(double threshold, double cap) const {
    if (squared()) threshold = std::min(threshold, cap);
    return std::floor(squared() && threshold > 0 ? threshold * threshold : threshold);
  }

  int degrees(int x, int y) const {
    const std::int64_t gx = gradients_[index(x, y)].first, gy = gradients_[index(x, y)].second;
    if (gx == 0 && gy == 0) return 0;
    if (std::abs(gy) * 32768 < std::abs(gx) * 13573) return 0;
    if (std::abs(gy) * 32768 > std::abs(gx) * 79109) return 90;
    return (gx < 0) == (gy < 0) ? 45 : 135;
  }

  template <class Pixel>
  void read_channel(ImageView<const Pixel> image, int channel) {
    pixels_.resize(magnitudes_.size());
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x)
        pixels_[index(x, y)] = channels_of(image.row(y) + x)[channel];
    }
  }

  static int reflect(int at, int size) {
    const int period = std::max(2 * size - 2, 1);
    const int phase = std::abs(at) % period;
    return std::min(phase, period - phase);
  }

  void blur() {
    const std::vector<int> by_radius[] = {
        {1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}};
    const int radius = parameters_.blur / 2;
    const std::vector<int>& weights = by_radius[radius];
    const auto smooth = [&](int step_x, int step_y) {
      const std::vector<int> before = pixels_;
      for (int y = 0; y < height_; ++y) {
        for (int x = 0; x < width_; ++x) {
          int& sum = pixels_[index(x, y)] = 0;
          for (int tap = -radius; tap <= radius; ++tap) {
            sum += weights[tap + radius] * before[index(reflect(x + tap * step_x, width_),
                                                        reflect(y + tap * step_y, height_))];
          }
        }
      }
    };
    smooth(1, 0);
    smooth(0, 1);
    const int total = std::accumulate(weights.begin(), weights.end(), 0);
    for (int& pixel : pixels_) pixel = (pixel + total * total / 2) / (total * total);
  }

  /// A later channel's gradient counts where it is stronger.
  void find_gradients(bool is_first_channel) {
    for (int y = 0; y < height_; ++y) {
      const int* above = &pixels_[index(0, std::max(y - 1, 0))];
      const int* level = &pixels_[index(0, y)];
      const int* below = &pixels_[index(0, std::min(y + 1, height_ - 1))];
      for (int x = 0; x < width_; ++x) {
        const int left = std::max(x - 1, 0);
        const int right = std::min(x + 1, width_ - 1);
        const std::int64_t gx = (above[right] + 2 * level[right] + below[right]) -
                                (above[left] + 2 * level[left] + below[left]);
        const std::int64_t gy = (below[left] + 2 * below[x] + below[right]) -
                                (above[left] + 2 * above[x] + above[right]);
        const double strength = squared() ? gx * gx + gy * gy : std::abs(gx) + std::abs(gy);
        if (!is_first_channel && strength <= magnitude(x, y)) continue;
        magnitudes_[index(x, y)] = strength;
        gradients_[index(x, y)] = {gx, gy};
      }
    }
  }

  bool is_peak(int x, int y) const {
    const double m = magnitude(x, y);
    switch (degrees(x, y)) {
      case 0:
        return m > magnitude(x - 1, y) && m >= magnitude(x + 1, y);
      case 90:
        return m > magnitude(x, y - 1) && m >= magnitude(x, y + 1);
      case 45:
        return m > magnitude(x - 1, y - 1) && m > magnitude(x + 1, y + 1);
      default:
        return m > magnitude(x + 1, y - 1) && m > magnitude(x - 1, y + 1);
    }
  }

  void suppress(double low, double high, ImageView<std::uint8_t> edges) {
    frontier_.clear();
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        const bool survives = magnitude(x, y) > low && is_peak(x, y);
        const bool strong = survives && magnitude(x, y) > high;
        edges.row(y)[x] = strong ? kEdge : survives ? kWeak : 0;
        if (strong) frontier_.emplace_back(x, y);
      }
    }
  }

  void follow_weak_edges(ImageView<std::uint8_t> edges) {
    while (!frontier_.empty()) {
      const auto [from_x, from_y] = frontier_.back();
      frontier_.pop_back();
      for (int y = from_y - 1; y <= from_y + 1; ++y) {
        for (int x = from_x - 1; x <= from_x + 1; ++x) {
          if (!inside(x, y) || edges.row(y)[x] != kWeak) continue;
          edges.row(y)[x] = kEdge;
          frontier_.emplace_back(x, y);
        }
      }
    }
    for (int y = 0; y < height_; ++y) {
      std::replace(edges.row(y), edges.row(y) + width_, kWeak, std::uint8_t{0});
    }
  }

  void copy_maps(const GradientMaps& maps, int frame) const {
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        const double length = squared() ? std::sqrt(magnitude(x, y)) : magnitude(x, y);
        if (maps.magnitude.data != nullptr) maps.magnitude.row(y, frame)[x] = length;
        if (maps.direction.data != nullptr) maps.direction.row(y, frame)[x] = degrees(x, y);
        if (maps.dx.data != nullptr) maps.dx.row(y, frame)[x] = gradients_[index(x, y)].first;
        if (maps.dy.data != nullptr) maps.dy.row(y, frame)[x] = gradients_[index(x, y)].second;
      }
    }
  }

  int width_ = 0;
  int height_ = 0;
  std::vector<double> magnitudes_;  // integers below 2^53, so exact
  std::vector<int> pixels_;         // of one channel
  std::vector<std::pair<int, int>> gradients_;
  std::vector<std::pair<int, int>> frontier_;
};

}  // namespace

std::unique_ptr<Engine> make_reference(const Parameters& parameters, const Execution&) {
  return std::make_unique<Reference>(parameters);
}

}  // namespace voxpix::edge::detail
