#pragma once

#include <cuda_runtime.h>

#include "cuda/edge/kernels.hpp"

namespace voxpix::edge::detail {

using Bits = unsigned long long;

/// Past the cache, which other multiprocessors' writes do not reach. Empty outside the frame.
__device__ inline EdgeWord load_word(const Hysteresis& hysteresis, int column, int y, int frame) {
  if (!hysteresis.contains(column, y)) return {};
  const EdgeWord* word = hysteresis.words + hysteresis.index(column, y, frame);
  const ulonglong2 both = __ldcg(reinterpret_cast<const ulonglong2*>(word));
  return {both.x, both.y};
}

__device__ inline Bits weak_bits(const EdgeWord& word) { return word.survivors & ~word.edges; }

/// The pixels and their left and right neighbours.
__device__ inline Bits widen(Bits bits) { return bits | bits << 1 | bits >> 1; }

/// A word and the words on its two sides.
struct WordRow {
  __device__ WordRow(const Hysteresis& hysteresis, int column, int y, int frame)
      : left(load_word(hysteresis, column - 1, y, frame)),
        centre(load_word(hysteresis, column, y, frame)),
        right(load_word(hysteresis, column + 1, y, frame)) {}

  /// The pixels of the centre that are edges, or beside one.
  __device__ Bits near_edges() const {
    return widen(centre.edges) | left.edges >> 63 | right.edges << 63;
  }

  EdgeWord left;
  EdgeWord centre;
  EdgeWord right;
};

}  // namespace voxpix::edge::detail
