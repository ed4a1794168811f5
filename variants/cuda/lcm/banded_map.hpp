#pragma once

#include <cstddef>

#include "common/host_device.hpp"
#include "lcm/formulas.hpp"

namespace voxpix::lcm::detail {

/// A warp's threads take one row each of a band, and each a run of pixels along its row.
constexpr int kBandRows = 32;

/// The contrast map on the device. Within a band the rows are interleaved four pixels at a time, so
/// that a warp's stores are contiguous although its threads are on different rows. Frames are
/// padded to whole bands and whole words of the bit array.
struct BandedMap {
  float* values;
  float* peaks;    // the largest value of each run, which lets the threshold pass skip most runs
  Moments* tiles;  // `tiles_a_frame` for each frame
  int width;
  int height;
  int run;
  int tiles_a_frame;

  constexpr int padded_width() const { return voxpix::detail::round_up(width, 32); }
  constexpr int bands() const { return voxpix::detail::divide_up(height, kBandRows); }

  /// The pixels in all bands before the one that holds row `y`.
  constexpr std::size_t band_start(int frame, int y) const {
    const unsigned band = frame * bands() + static_cast<unsigned>(y) / kBandRows;
    return std::size_t{band} * static_cast<unsigned>(kBandRows * padded_width());
  }

  /// The next four pixels of the row lie 4 * kBandRows floats on.
  constexpr float* value(int frame, unsigned y, unsigned x) const {
    return values + band_start(frame, y) + (x / 4 * kBandRows + y % kBandRows) * 4 + x % 4;
  }

  constexpr float at(int frame, int y, int x) const { return *value(frame, y, x); }

  /// `x` starts a run, and kRun equals `run`. The row's next run lies kBandRows floats on.
  template <int kRun>
  constexpr float* peak(int frame, unsigned y, unsigned x) const {
    return peaks + band_start(frame, y) / kRun + x / kRun * kBandRows + y % kBandRows;
  }
};

}  // namespace voxpix::lcm::detail
