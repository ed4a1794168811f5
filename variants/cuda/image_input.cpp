#include "cuda/image_input.hpp"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "cpu/threads.hpp"
#include "cuda/fetch.hpp"

namespace voxpix::device {
namespace {

constexpr std::size_t kMaxStagingBytes = 32 << 20;
constexpr std::size_t kMaxFetchedBytes = 512 << 10;
constexpr std::size_t kPieceBytes = 2 << 20;
constexpr std::size_t kMinBytesAThread = 64 << 10;

/// Streaming stores neither read their lines first, nor leave them in a cache that the device's
/// reads would have to search. `to` is aligned and padded to 16 bytes.
void copy_for_device(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __SSE2__
  auto* vectors = reinterpret_cast<__m128i*>(to);
  for (; bytes >= sizeof(__m128i); bytes -= sizeof(__m128i), from += sizeof(__m128i)) {
    _mm_stream_si128(vectors++, _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  if (bytes == 0) return;
  __m128i last = _mm_setzero_si128();
  std::memcpy(&last, from, bytes);
  _mm_stream_si128(vectors, last);
#else
  std::memcpy(to, from, bytes);
#endif
}

/// Rows are counted through all frames.
void copy_rows_for_device(std::byte* to, std::size_t pitch, const detail::ImageLayout& image,
                          std::size_t first, std::size_t end) {
  const auto& from = image.bytes;
  for (std::size_t row = first; row < end; ++row, to += pitch) {
    copy_for_device(to, from.row(row % from.height, row / from.height),
                    from.width * image.pixel_size);
  }
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace

void ImageInput::reserve_staging(std::size_t bytes, std::size_t pitch) {
  const std::size_t limit = std::max(kMaxStagingBytes, pitch);
  staging_.reserve(std::min(bytes, limit), std::min(detail::with_headroom(bytes), limit));
  detail::start_threads(threads_);
}

void ImageInput::stage(std::byte* to, std::size_t pitch, const detail::ImageLayout& image) {
  const std::size_t rows = std::size_t{1} * image.bytes.height * image.bytes.frames;
  const std::size_t rows_a_piece = std::max<std::size_t>(kPieceBytes / pitch, 1);
  std::size_t used = 0;
  for (std::size_t first = 0; first < rows; first += rows_a_piece) {
    const std::size_t count = std::min(rows_a_piece, rows - first), bytes = count * pitch;
    if (used + bytes > staging_.bytes()) {
      queue_.wait();
      used = 0;
    }
    std::byte* piece = staging_.data() + std::exchange(used, used + bytes);
    const int parts = std::clamp<std::size_t>(bytes / kMinBytesAThread, 1, threads_);
    detail::parallel_parts(parts, threads_, [&](int part) {
      const auto [begin, end] = detail::share_of(count, part, parts);
      copy_rows_for_device(piece + begin * pitch, pitch, image, first + begin, first + end);
    });
    (rows * pitch <= kMaxFetchedBytes ? fetch : copy)(to + first * pitch, piece, bytes,
                                                      queue_.stream());
  }
}

}  // namespace voxpix::device
