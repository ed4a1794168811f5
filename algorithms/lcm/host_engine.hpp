#pragma once

#include <algorithm>
#include <vector>

#include "common/checks.hpp"
#include "lcm/engine.hpp"

namespace voxpix::lcm::detail {

/// Marks one frame, a pixel at a time.
inline void set_bits(ImageView<const float> map, float threshold, ImageView<std::uint32_t> bits) {
  for (int y = 0; y < map.height; ++y) {
    std::fill_n(bits.row(y), bits.width, 0);
    for (int x = 0; x < map.width; ++x) {
      if (map.row(y)[x] > threshold) bits.row(y)[x / 32] |= 1U << x % 32;
    }
  }
}

/// What engines share that compute on the host and keep their map there, row by row. `Derived` has
/// a template `compute(frames, marks)`, which returns a view of the map.
template <class Derived, bool kTakesFloats = false>
class HostEngine : public Engine {
 public:
  void mark(const Frames& frames, const Marks& marks) final {
    const auto use = [&](auto view) { run(view, marks); };
    if constexpr (kTakesFloats) {
      std::visit(use, frames);
    } else {
      visit_integers(frames, use);
    }
  }

  void measure_peaks(std::vector<Span>& spans) final {
    for (Span& span : spans) {
      const float* row = map_.row(span.y, span.frame);
      span.peak = *std::max_element(row + span.begin, row + span.end);
    }
  }

  void copy_map(ImageView<float> map) final {
    voxpix::detail::check_on_host(map.memory, "map");
    for (int frame = 0; frame < map.frames; ++frame) {
      for (int y = 0; y < map.height; ++y) {
        std::copy_n(map_.row(y, frame), map.width, map.row(y, frame));
      }
    }
  }

 private:
  template <class Pixel>
  void run(ImageView<const Pixel> frames, const Marks& marks) {
    voxpix::detail::check_on_host(frames.memory, "frames");
    voxpix::detail::check_on_host(marks.bits.memory, "bits");
    map_ = static_cast<Derived*>(this)->compute(frames, marks);
  }

  ImageView<const float> map_;
};

}  // namespace voxpix::lcm::detail
