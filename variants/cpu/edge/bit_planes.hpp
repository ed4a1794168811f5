#pragma once

#include <cstdint>
#include <vector>

#include "cpu/edge/rows.hpp"

namespace voxpix::edge::detail {

/// Hysteresis on the weak pixels and the edges of a batch, 64 at a time. Its time is linear in the
/// pixels, and its work list cannot overflow: each word has one link in it.
class BitPlanes {
 public:
  void reserve(int width, int height, int frames);
  /// Every band must then be filled before anything spreads.
  void reshape(int width, int height, int frames);
  BitRows rows(Band band);

  /// Turns the weak pixels that are connected to an edge within the band into edges. Touches no
  /// other band, so threads can take one each.
  void spread_within(Band band);
  /// Does the same for the whole frame, from the band's top row and the row above it.
  void spread_across_top(Band band);

 private:
  /// Words, from `begin` up to but excluding `end`.
  struct Range {
    std::uint32_t begin;
    std::uint32_t end;
  };

  Range words_of(int frame, int top, int bottom) const;
  void spread(Range sources, Range limits);

  // Rows are set apart by a word that is never weak, so nothing spreads round a row's end.
  std::uint32_t stride_ = 0;
  int height_ = 0;
  std::vector<Word> weak_;
  std::vector<Word> edges_;
  std::vector<std::uint32_t> links_;
};

}  // namespace voxpix::edge::detail
