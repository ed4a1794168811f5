#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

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
    const double cap = sizeof(Pixel) == 1 ? 32767 : INFINITY;
    double low = parameters_.low;
    double high = parameters_.high.value_or(low);
    if (low > high) std::swap(low, high);

    width_ = job.image.width;
    height_ = job.image.height;
    magnitudes_.resize(std::size_t{1} * width_ * height_);
    degrees_.resize(magnitudes_.size());
    for (int frame = 0; frame < job.image.frames; ++frame) {
      find_gradients(job.image.frame(frame));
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

  static int degrees(std::int64_t gx, std::int64_t gy) {
    if (gx == 0 && gy == 0) return 0;
    if (std::abs(gy) * 32768 < std::abs(gx) * 13573) return 0;
    if (std::abs(gy) * 32768 > std::abs(gx) * 79109) return 90;
    return (gx < 0) == (gy < 0) ? 45 : 135;
  }

  template <class Pixel>
  void find_gradients(ImageView<const Pixel> image) {
    for (int y = 0; y < height_; ++y) {
      const Pixel* above = image.row(std::max(y - 1, 0));
      const Pixel* level = image.row(y);
      const Pixel* below = image.row(std::min(y + 1, height_ - 1));
      for (int x = 0; x < width_; ++x) {
        const int left = std::max(x - 1, 0);
        const int right = std::min(x + 1, width_ - 1);
        const std::int64_t gx = (above[right] + 2 * level[right] + below[right]) -
                                (above[left] + 2 * level[left] + below[left]);
        const std::int64_t gy = (below[left] + 2 * below[x] + below[right]) -
                                (above[left] + 2 * above[x] + above[right]);
        magnitudes_[index(x, y)] = squared() ? gx * gx + gy * gy : std::abs(gx) + std::abs(gy);
        degrees_[index(x, y)] = degrees(gx, gy);
      }
    }
  }

  bool is_peak(int x, int y) const {
    const double m = magnitude(x, y);
    switch (degrees_[index(x, y)]) {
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
        if (maps.direction.data != nullptr) maps.direction.row(y, frame)[x] = degrees_[index(x, y)];
      }
    }
  }

  int width_ = 0;
  int height_ = 0;
  std::vector<double> magnitudes_;  // integers below 2^53, so exact
  std::vector<std::uint8_t> degrees_;
  std::vector<std::pair<int, int>> frontier_;
};

}  // namespace

std::unique_ptr<Engine> make_reference(const Parameters& parameters, const Execution&) {
  return std::make_unique<Reference>(parameters);
}

}  // namespace voxpix::edge::detail
