#pragma once

#include "cuda/queue.hpp"
#include "lcm/engine.hpp"

// What follows the bit array, for any Map with `at(frame, y, x)`. Each queues one kernel.
namespace voxpix::lcm::detail {

/// Each frame's targets, in pinned memory.
struct TargetLists {
  static constexpr int kOverflow = -1;  // as a count: the host must group this frame
  static constexpr int kPending = -2;

  Target* targets;  // `capacity` for each frame
  volatile int* counts;
  int capacity;
};

/// The spans of one frame that a block's shared memory holds.
constexpr int kMaxGroupedSpans = 3072;

template <class Map>
struct MapKernels {
  /// `bits` has rows that are aligned to 16 bytes.
  static void group(const Map& map, ImageView<const std::uint32_t> bits, TargetLists lists,
                    const device::Queue& queue);

  /// Sets the peaks of spans in pinned memory.
  static void measure_peaks(const Map& map, Span* spans, std::size_t count, Stream stream);

  /// Writes the map row by row.
  static void copy(const Map& map, ImageView<float> rows, Stream stream);
};

}  // namespace voxpix::lcm::detail
