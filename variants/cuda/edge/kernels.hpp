#pragma once

#include <cstdint>

#include "common/host_device.hpp"
#include "edge/engine.hpp"
#include "edge/thresholds.hpp"

// The stages of the cuda engine. Each queues its kernel on views that are on the device.
namespace voxpix::edge::detail {

/// One bit each for 64 pixels of a row, the leftmost lowest.
struct alignas(16) EdgeWord {
  unsigned long long survivors;  // of suppression and the low threshold
  unsigned long long edges;      // those known to be edges
};

constexpr int kWordWidth = 64;
constexpr int kMaxRunsInWord = kWordWidth / 2;

/// What hysteresis works on. Words are stored by column, so that a warp with one row to a lane
/// reads them in one piece.
struct Hysteresis {
  EdgeWord* words = nullptr;  // null with one threshold
  int columns = 0;
  int height = 0;
  unsigned* unfinished = nullptr;  // suppression clears it, and a flood that gives up sets it
  unsigned* parents = nullptr;     // the union-find's: kMaxRunsInWord to a word, and one more

  VOXPIX_HD int index(int column, int y, int frame) const {
    return (frame * columns + column) * height + y;
  }
  VOXPIX_HD bool contains(int column, int y) const {
    return column >= 0 && column < columns && y >= 0 && y < height;
  }
};

// The threads of a block, unless the Execution names a number.
constexpr int kStripBlock = 256;
constexpr int kPlainBlock = 256;  // for a thread to each pixel

struct KernelSettings {
  Stream stream;
  int block;  // 0 leaves it to each stage
  int multiprocessors;
  bool early;  // whether a kernel may start before the one that it waits for has ended

  int block_or(int tuned) const { return block > 0 ? block : tuned; }
};

void blur_image(const AnyJob& job, int size, ImageView<std::byte> blurred,
                const KernelSettings& settings);

/// Fills the words or, if there are none, writes the edges.
using Suppress = void(const AnyJob&, const Thresholds&, const Hysteresis&, const KernelSettings&);

/// In half precision for 8-bit grey, and in floats for the rest.
Suppress suppress_in_strips, suppress_in_float_strips;

/// The height of a strip, when there are that many columns of them in all frames.
int rows_of_strip(int columns_of_strips, int height, int multiprocessors);

/// Adds the weak edges that a bounded effort reaches, which in most images is all.
void flood_edges(const Hysteresis& hysteresis, int frames, const KernelSettings& settings);

/// Adds the rest, if the flood gave up, and writes all the edges.
void finish_edges(ImageView<std::uint8_t> edges, const Hysteresis& hysteresis,
                  const KernelSettings& settings);

void compute_maps(const AnyJob& job, Norm norm, const KernelSettings& settings);

/// Writes a bit for each pixel of `edges`, whose rows are aligned to 16 bytes. The rows of bits are
/// padded to whole words of 64, and have no gaps.
void pack_edges(ImageView<const std::uint8_t> edges, std::uint32_t* bits, Stream stream);

}  // namespace voxpix::edge::detail
