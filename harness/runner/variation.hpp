#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/host_device.hpp"
#include "runner/task.hpp"

// A sample's input as a function of the base and a seed, and the digest of an array. The worker
// runs these where the data lies, and the judge again on the host.
namespace voxpix::harness {

VOXPIX_HD std::uint64_t mix(std::uint64_t bits) {
  bits *= 0x9e3779b97f4a7c15;
  bits ^= bits >> 32;
  bits *= 0xd6e8feb86659fd93;
  return bits ^ bits >> 29;
}

/// A word's part of a digest. The parts add up in any order.
VOXPIX_HD std::uint64_t digest_of(std::uint64_t word, std::size_t position, std::uint64_t key) {
  return mix(word ^ (key + position * 0xa0761d6478bd642f));
}

VOXPIX_HD std::uint64_t reversed_bytes(std::uint64_t word) {
  word = (word & 0x00ff00ff00ff00ff) << 8 | (word >> 8 & 0x00ff00ff00ff00ff);
  word = (word & 0x0000ffff0000ffff) << 16 | (word >> 16 & 0x0000ffff0000ffff);
  return word << 32 | word >> 32;
}

/// A turn about z, and then a shift.
struct PlanarMotion {
  double cosine = 1;
  double sine = 0;
  double x = 0;
  double y = 0;
};

struct Variation {
  Variation(const Spread& spread, Seed seed);

  std::uint64_t key = 0;
  std::uint64_t noise = 0;  // the bits of each pixel that are random
  int dx = 0;
  int dy = 0;
  bool is_turned_round = false;
  float offset[3] = {-0.0F, -0.0F, -0.0F};  // which changes no bit
  PlanarMotion source;
  PlanarMotion target;
  PlanarMotion guess_error;  // in the target's frame
  bool moves_target = false;
};

/// Writes an array from its base, in pieces that threads can share out. Poses have their own code.
class Rewriter {
 public:
  Rewriter(const ArraySpec& spec, const Variation& variation, const void* base, void* first_row)
      : variation_(variation),
        content_(spec.content),
        base_(static_cast<const char*>(base)),
        rows_(static_cast<char*>(first_row)),
        rows_a_frame_(spec.rows_a_frame()),
        row_bytes_(spec.row_bytes),
        pitch_(spec.pitch),
        pixel_bytes_(spec.pixel_bytes()) {
    for (std::size_t at = 0; at < 8; at += spec.type_bytes) noise_ |= variation.noise << 8 * at;
    const bool reorders = content_ == Content::source_points || variation.moves_target;
    first_point_ = reorders && rows_a_frame_ > 0 ? variation.key % rows_a_frame_ : 0;
  }

  /// A piece is eight bytes of pixels, or a whole point.
  VOXPIX_HD std::size_t pieces_a_row() const {
    return content_ == Content::pixels ? (row_bytes_ + 7) / 8 : 1;
  }

  VOXPIX_HD void write(std::size_t row, std::size_t first_piece, std::size_t end_piece) const {
    if (content_ == Content::pixels) return write_pixels(row, first_piece, end_piece);
    if (content_ == Content::offset_points) return write_offset_point(row);
    write_moved_point(row);
  }

 private:
  VOXPIX_HD std::ptrdiff_t source_of(std::ptrdiff_t at, int shift, std::ptrdiff_t size) const {
    const std::ptrdiff_t from = (variation_.is_turned_round ? size - 1 - at : at) - shift;
    return from < 0 ? 0 : from < size ? from : size - 1;
  }

  VOXPIX_HD void write_pixels(std::size_t row, std::size_t first, std::size_t end) const {
    const std::size_t y = row % rows_a_frame_;
    const char* from = base_ + (row - y + source_of(y, variation_.dy, rows_a_frame_)) * row_bytes_;
    char* to = rows_ + row * pitch_;
    const std::size_t bytes = row_bytes_;
    const std::size_t shift = variation_.dx * pixel_bytes_;
    const std::size_t width = bytes / pixel_bytes_;
    const std::size_t whole_words = bytes < 8 ? 0 : bytes - 7;
    const bool is_turned = variation_.is_turned_round;
    const std::uint64_t key = variation_.key + row * bytes;
    const std::uint64_t noise = noise_;
    for (std::size_t at = 8 * first; at < 8 * end; at += 8) {
      const std::uint64_t flips = mix(key + at) & noise;
      const std::size_t start = (is_turned ? bytes - 8 - at : at) - shift;
      if (at < whole_words && start < whole_words && (!is_turned || pixel_bytes_ == 1)) {
        std::uint64_t word;
        std::memcpy(&word, from + start, 8);
        word = (is_turned ? reversed_bytes(word) : word) ^ flips;
        std::memcpy(to + at, &word, 8);
        continue;
      }
      std::size_t x = at / pixel_bytes_, within = at % pixel_bytes_;
      for (std::size_t byte = at; byte < at + 8 && byte < bytes; ++byte) {
        to[byte] = from[source_of(x, variation_.dx, width) * pixel_bytes_ + within] ^
                   flips >> 8 * (byte - at);
        if (++within < pixel_bytes_) continue;
        within = 0;
        ++x;
      }
    }
  }

  VOXPIX_HD float* copy_point(std::size_t row, std::size_t from_row) const {
    const auto* from = reinterpret_cast<const std::uint32_t*>(base_ + from_row * row_bytes_);
    auto* to = reinterpret_cast<std::uint32_t*>(rows_ + row * pitch_);
    for (int word = 0; word < 3; ++word) std::memcpy(to + word, from + word, 4);
    for (std::size_t word = 3; word < row_bytes_ / 4; ++word) to[word] = from[word];
    return reinterpret_cast<float*>(to);
  }

  VOXPIX_HD void write_offset_point(std::size_t row) const {
    float* point = copy_point(row, row);
    for (int axis = 0; axis < 3; ++axis) {
      // Processors differ in what a sum makes of a NaN's bits.
      if (!std::isnan(point[axis])) point[axis] += variation_.offset[axis];
    }
  }

  /// The order is only rotated. A scan's neighbours lie together, and all fast code counts on that.
  VOXPIX_HD void write_moved_point(std::size_t row) const {
    const std::size_t from = row + first_point_;
    float* point = copy_point(row, from < rows_a_frame_ ? from : from - rows_a_frame_);
    const double x = point[0];
    const double y = point[1];
    if (x == 0 && y == 0 && point[2] == 0) return;  // a no-return
    const PlanarMotion& by =
        content_ == Content::source_points ? variation_.source : variation_.target;
    point[0] = by.cosine * x - by.sine * y + by.x;
    point[1] = by.sine * x + by.cosine * y + by.y;
  }

  Variation variation_;
  Content content_;
  const char* base_;
  char* rows_;
  std::size_t rows_a_frame_;
  std::size_t row_bytes_;
  std::size_t pitch_;
  std::size_t pixel_bytes_;
  std::size_t first_point_;
  std::uint64_t noise_ = 0;
};

/// Whose array it is. What fits a cache stays on a variant's calling thread, as a caller's own data
/// would. The judge uses threads as soon as they pay.
enum class Owner { variant, judge };

/// Writes a whole array of any content but `output`.
void rewrite_on_host(const ArraySpec& spec, const Variation& variation, void* first_row,
                     Owner owner = Owner::judge);

/// It starts at a random place and jumps about, so a thread that is still writing cannot stay
/// ahead.
std::uint64_t digest_on_host(const void* data, std::size_t bytes, std::uint64_t key,
                             Owner owner = Owner::judge);
void fill_on_host(void* data, int byte, std::size_t bytes, Owner owner);

}  // namespace voxpix::harness
