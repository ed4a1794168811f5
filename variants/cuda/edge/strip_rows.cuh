#pragma once

#include <climits>
#include <cstdint>

#include <voxpix/image_view.hpp>

#include "cuda/edge/strip_math.cuh"

// A lane's way down the image, eight bytes to a row. No byte outside the view is touched.
namespace voxpix::edge::detail {

enum class Access {
  words,    // every lane's bytes are one aligned word
  ragged,   // or the start of one, which is taken in pieces of 4, 2 and 1 bytes
  shifted,  // nothing is aligned, so whole words of 4 are taken, and their bytes shifted
};

/// A row's loads, left as they arrive so that they can be in flight while others are worked on.
struct LoadedRow {
  uint2 word;
  unsigned rest;   // a ragged word's odd byte, or the end of a shifted one
  unsigned shift;  // in bits
};

/// Reads a frame with its border replicated on all sides.
template <Access kAccess>
class RowReader {
 public:
  __device__ RowReader(const ImageView<const std::uint8_t>& image, int x, int frame)
      : pitch_(image.pitch), last_y_(image.height - 1) {
    // A lane outside the image reads the nearest word. Its selectors then repeat the border's byte.
    const int start = min(max(x, 0), (image.width - 1) & -kLanePixels);
    top_ = image.row(0, frame) + start;
    count_ = kAccess == Access::words ? kLanePixels : min(image.width - start, kLanePixels);
    const auto slot = [&](int pixel) {
      if (kAccess == Access::words) return x == start ? pixel : x < 0 ? 0 : kLanePixels - 1;
      return slot_of(min(max(x - start + pixel, 0), count_ - 1));
    };
    const auto four = [&](int i) {
      return slot(i) + 0x10U * slot(i + 1) + 0x100U * slot(i + 4) + 0x1000U * slot(i + 5);
    };
    selectors_ = {four(0), four(2)};
    // Three whole words may reach past a row's ends only into other rows of the frame.
    const bool is_interior = start >= 4 && start + 12 <= image.width;
    const bool is_dense = image.pitch == image.row_bytes() && image.width >= 12;
    first_word_row_ = is_interior ? 0 : 1;
    word_rows_ = is_interior ? INT_MAX : is_dense ? max(last_y_ - 1, 0) : 0;
  }

  /// `y` may lie below the frame, but not above.
  __device__ LoadedRow load(int y) const {
    const std::uint8_t* bytes = top_ + static_cast<unsigned>(min(y, last_y_)) * pitch_;
    LoadedRow row{};
    if constexpr (kAccess == Access::shifted) {
      if (y - first_word_row_ < word_rows_) {
        const unsigned skipped = reinterpret_cast<std::uintptr_t>(bytes) % 4;
        bytes -= skipped;
        return {{load<unsigned>(bytes), load<unsigned>(bytes + 4)},
                load<unsigned>(bytes + 8),
                8 * skipped};
      }
      VOXPIX_UNROLL
      for (int i = 0; i < kLanePixels; ++i) {
        if (i < count_)
          (i < 4 ? row.word.x : row.word.y) += load<std::uint8_t>(bytes + i) << i % 4 * 8;
      }
    } else {
      if (count_ == kLanePixels) row.word = load<uint2>(bytes);
      if (count_ & 4) row.word.x = load<unsigned>(bytes);
      if (count_ & 2) row.word.y = load<std::uint16_t>(bytes + (count_ & 4));
      if (count_ & 1) row.rest = load<std::uint8_t>(bytes + count_ - 1);
    }
    return row;
  }

  __device__ PairedBytes pair_up(const LoadedRow& row) const {
    constexpr bool kShifts = kAccess == Access::shifted;
    const unsigned low = kShifts ? __funnelshift_r(row.word.x, row.word.y, row.shift) : row.word.x;
    const unsigned high =
        kShifts ? __funnelshift_r(row.word.y, row.rest, row.shift) : row.word.y + (row.rest << 16);
    return {permute(low, high, selectors_.x), permute(low, high, selectors_.y)};
  }

 private:
  template <class T>
  static __device__ T load(const std::uint8_t* bytes) {
    return __ldg(reinterpret_cast<const T*>(bytes));
  }

  /// Where `pair_up` finds a byte of the word.
  __device__ int slot_of(int byte) const {
    if (kAccess != Access::ragged || byte < (count_ & ~3)) return byte;
    return byte < (count_ & ~1) ? 4 + byte % 2 : 6;
  }

  const std::uint8_t* top_;
  std::size_t pitch_;
  int last_y_;
  int count_;
  uint2 selectors_;
  unsigned first_word_row_;
  unsigned word_rows_;
};

/// Each lane writes from the last aligned address before its own, and so begins with up to three
/// bytes of the lane before it. `room` is the row's pixels from `x` on.
__device__ inline void write_shifted(std::uint8_t* bytes, uint2 word, int x, int room) {
  const int shift = reinterpret_cast<std::uintptr_t>(bytes) % 4;
  const unsigned low = __funnelshift_l(from_previous_lane(word.y), word.x, 8 * shift);
  const unsigned high = __funnelshift_l(word.x, word.y, 8 * shift);
  bytes -= shift;
  if (x >= shift && room + shift >= kLanePixels) {
    reinterpret_cast<unsigned*>(bytes)[0] = low;
    reinterpret_cast<unsigned*>(bytes)[1] = high;
  } else if (room + shift > 0) {
    VOXPIX_UNROLL
    for (int i = 0; i < kLanePixels; ++i) {
      if (x + i >= shift && i < room + shift) bytes[i] = (i < 4 ? low : high) >> (i % 4 * 8);
    }
  }
}

/// Writes the first `count` of a word's bytes, from 0 to 8.
template <Access kAccess>
__device__ void write_word(std::uint8_t* bytes, uint2 word, int count) {
  if (count == kLanePixels) *reinterpret_cast<uint2*>(bytes) = word;
  if constexpr (kAccess == Access::ragged) {
    const unsigned rest = count & 4 ? word.y : word.x;
    if (count & 4) *reinterpret_cast<unsigned*>(bytes) = word.x;
    if (count & 2) *reinterpret_cast<std::uint16_t*>(bytes + (count & 4)) = rest;
    if (count & 1) bytes[count - 1] = rest >> (count & 2) * 8;
  }
}

}  // namespace voxpix::edge::detail
