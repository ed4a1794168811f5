#pragma once

#include "lcm/engine.hpp"

// What follows the bit array, for any Map with `at(frame, y, x)`. Each queues one kernel.
namespace voxpix::lcm::detail {

/// Each frame's targets, in pinned memory.
struct TargetLists {
  static constexpr int kOverflow = -1;  // as a count: the host must group this frame

  Target* targets;  // `capacity` for each frame
  int* counts;
  int capacity;
};

/// The spans of one frame that a block's shared memory holds.
constexpr int kMaxGroupedSpans = 3072;

template <class Map>
struct MapKernels {
  /// `bits` has rows that are aligned to 16 bytes.
  static void group(const Map& map, ImageView<const std::uint32_t> bits, TargetLists lists,
                    Stream stream);

  /// Sets the peaks of spans in pinned memory.
  static void measure_peaks(const Map& map, Span* spans, std::size_t count, Stream stream);

  /// Writes the map row by row.
  static void copy(const Map& map, ImageView<float> rows, Stream stream);
};

}  // namespace voxpix::lcm::detail
