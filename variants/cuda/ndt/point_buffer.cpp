#include "cuda/ndt/point_buffer.hpp"

#include <algorithm>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "common/host_device.hpp"
#include "cpu/threads.hpp"
#include "cuda/fetch.hpp"

namespace voxpix::ndt::detail {
namespace {

using voxpix::detail::divide_up;

constexpr std::size_t kMaxPackedPoints = 1 << 18;  // past this the driver's own pipeline wins
constexpr std::size_t kMinPointsAThread = 1 << 12;

/// Writes x, y and z of each point to `packed`, which is aligned to 16 bytes.
void pack_for_device(PointView points, float* packed) {
  std::size_t index = 0;
#ifdef __SSE2__
  constexpr std::size_t kPointsAhead = 512;  // a fresh scan is in no cache
  // Streaming stores neither read their lines first, nor leave them in a cache that the device's
  // reads would have to search. Each load runs into the next point, so the last is left out.
  for (; index + 4 < points.size; index += 4, packed += 12) {
    __builtin_prefetch(points[std::min(index + kPointsAhead, points.size - 1)]);
    const __m128 a = _mm_loadu_ps(points[index]);
    const __m128 b = _mm_loadu_ps(points[index + 1]);
    const __m128 c = _mm_loadu_ps(points[index + 2]);
    const __m128 d = _mm_loadu_ps(points[index + 3]);
    const __m128 az_bx = _mm_shuffle_ps(a, b, _MM_SHUFFLE(0, 0, 2, 2));
    const __m128 cz_dx = _mm_shuffle_ps(c, d, _MM_SHUFFLE(0, 0, 2, 2));
    _mm_stream_ps(packed, _mm_shuffle_ps(a, az_bx, _MM_SHUFFLE(2, 0, 1, 0)));
    _mm_stream_ps(packed + 4, _mm_shuffle_ps(b, c, _MM_SHUFFLE(1, 0, 2, 1)));
    _mm_stream_ps(packed + 8, _mm_shuffle_ps(cz_dx, d, _MM_SHUFFLE(2, 1, 2, 0)));
  }
  _mm_sfence();
#endif
  for (; index < points.size; ++index) packed = std::copy_n(points[index], 3, packed);
}

/// In whole vectors.
std::size_t packed_floats(std::size_t points) {
  return voxpix::detail::round_up<std::size_t>(3 * std::min(points, kMaxPackedPoints), 4);
}

}  // namespace

/// For both ways of copying, since a stream of scans may hover about the limit between them.
void PointBuffer::reserve(std::size_t points, std::size_t stride) {
  const auto device_floats = [stride](std::size_t count) {
    return count > kMaxPackedPoints ? count * stride / sizeof(float) : packed_floats(count);
  };
  const std::size_t roomy = voxpix::detail::with_headroom(points);
  floats_.reserve(device_floats(points), device_floats(roomy));
  packed_.reserve(packed_floats(points), packed_floats(roomy));
}

PointView PointBuffer::on_device(PointView points) {
  if (points.memory == Memory::device) return points;
  queue_.refuse_capture("a cloud in host memory");
  if (queue_.is_closed_to_host(points.data)) {
    floats_.reserve(points.extent_bytes() / sizeof(float));
  } else {
    reserve(points.size, points.stride);
    if (points.size <= kMaxPackedPoints) return pack_and_fetch(points);
  }
  device::copy(floats_.data(), points.data, points.extent_bytes(), queue_.stream());
  return {floats_.data(), points.size, points.stride, Memory::device};
}

PointView PointBuffer::pack_and_fetch(PointView points) {
  if (queue_.waits() < packed_is_free_after_) queue_.wait();
  const std::size_t floats = packed_floats(points.size);
  std::fill(packed_.data() + 3 * points.size, packed_.data() + floats, 0.0F);
  const int parts = std::clamp<int>(points.size / kMinPointsAThread, 1, threads_);
  const std::size_t share =
      voxpix::detail::round_up<std::size_t>(divide_up<std::size_t>(points.size, parts), 16);
  voxpix::detail::parallel_parts(parts, threads_, [&](int part) {
    const std::size_t first = part * share;
    pack_for_device(points.slice(first, std::min(share, points.size - first)),
                    packed_.data() + 3 * first);
  });
  packed_is_free_after_ = queue_.waits() + 1;
  device::fetch(floats_.data(), packed_.data(), floats * sizeof(float), queue_.stream());
  return {floats_.data(), points.size, 3 * sizeof(float), Memory::device};
}

}  // namespace voxpix::ndt::detail
