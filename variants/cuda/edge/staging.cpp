#include "cuda/edge/staging.hpp"

#include <algorithm>
#include <atomic>

#include "cpu/edge/rows.hpp"
#include "cpu/threads.hpp"
#include "cuda/edge/kernels.hpp"

namespace voxpix::edge::detail {
namespace {

using voxpix::detail::ImageSize;
using voxpix::detail::size_of;

std::size_t words_a_row(int width) { return voxpix::detail::divide_up(width, kWordBits); }

/// Calls `work(part, first, end)` on each thread's share of some rows, counted through all frames.
template <class Work>
void share_rows(std::size_t first_row, std::size_t end_row, int width, int threads,
                const Work& work) {
  constexpr std::size_t kMinPixelsAThread = 32 << 10;
  const std::size_t rows = end_row - first_row;
  const int parts = std::clamp<std::size_t>(rows * width / kMinPixelsAThread, 1, threads);
  voxpix::detail::parallel_parts(parts, threads, [&](int part) {
    const auto [first, end] = voxpix::detail::share_of(rows, part, parts);
    work(part, first_row + first, first_row + end);
  });
}

void prefetch_for_writing(const std::uint8_t* bytes, int count) {
  constexpr int kCacheLine = 64;
  for (int at = 0; at < count; at += kCacheLine) {
#ifdef __x86_64__  // where the built-in would fetch it only for reading
    asm volatile("prefetchw %0" : : "m"(bytes[at]));
#else
    __builtin_prefetch(bytes + at, 1);
#endif
  }
}

}  // namespace

void Staging::reserve(const ImageSize& size) {
  if (size.memory == Memory::device) return;
  image_.reserve<std::uint16_t>(size);
  edges_.reserve<std::uint8_t>(size.width, size.height, size.frames);
  reserve_bits(size);
  if (!bands_) bands_ = std::make_unique<Bands>();
}

std::uint64_t* Staging::reserve_bits(const ImageSize& size) {
  const std::size_t rows = std::size_t{1} * size.height * size.frames;
  return bits_.reserve(words_a_row(size.width) * rows,
                       voxpix::detail::with_headroom(rows * (size.width + kWordBits) / kWordBits));
}

/// Most of expanding is waiting for the output's cache lines, so each thread fetches its own for as
/// long as the GPU is busy. Nothing is written, since the stream may still be using that memory.
void Staging::prefetch(ImageView<std::uint8_t> edges) const {
  constexpr std::size_t kBytesBetweenLooks = 16 << 10;
  const std::size_t rows_between_looks = kBytesBetweenLooks / edges.width + 1;
  std::atomic<bool> is_due{false};
  share_rows(0, std::size_t{1} * edges.height * edges.frames, edges.width, threads_,
             [&](int part, std::size_t first, std::size_t end) {
               for (std::size_t row = first; row < end && !is_due; ++row) {
                 if (part == 0 && row % rows_between_looks == 0 && queue_.is_idle()) is_due = true;
                 prefetch_for_writing(edges.row(row % edges.height, row / edges.height),
                                      edges.width);
               }
             });
}

void Staging::expand(ImageView<std::uint8_t> edges, std::size_t first_row,
                     std::size_t end_row) const {
  const std::size_t stride = words_a_row(edges.width);
  share_rows(first_row, end_row, edges.width, threads_, [&](int, std::size_t row, std::size_t end) {
    while (row < end) {
      const int top = row % edges.height;
      const int count = std::min<std::size_t>(end - row, edges.height - top);
      expand_band({nullptr, bits_.data() + row * stride, stride},
                  {static_cast<int>(row / edges.height), top, top + count}, edges);
      row += count;
    }
  });
}

void Staging::finish(ImageView<std::uint8_t> edges, const GradientMaps& maps,
                     ImageView<std::uint8_t> computed_edges, const GradientMaps& computed_maps) {
  const auto download = [&](auto wanted, auto computed) {
    if (on_host(wanted)) device::copy_image(wanted, computed, queue_.stream());
  };
  if (on_host(edges)) {
    pack_edges(computed_edges, reinterpret_cast<std::uint32_t*>(reserve_bits(size_of(edges))),
               queue_.stream());
  }
  download(maps.magnitude, computed_maps.magnitude);
  download(maps.direction, computed_maps.direction);
  download(maps.dx, computed_maps.dx);
  download(maps.dy, computed_maps.dy);
  if (on_host(edges)) prefetch(edges);
  queue_.wait();
  if (on_host(edges)) expand(edges, 0, std::size_t{1} * edges.height * edges.frames);
}

/// The last bands are short, since nothing hides the work on them.
int Staging::top_of(int band, int height) {
  constexpr std::int64_t kPercent[kBands + 1] = {0, 35, 68, 88, 100};
  return static_cast<int>(height * kPercent[band] / 100);
}

bool Staging::is_worth_bands(const voxpix::detail::ImageLayout& image,
                             ImageView<std::uint8_t> edges, int reach) {
  constexpr std::size_t kMinPixels = 2 << 20;
  return on_host(image.bytes) && on_host(edges) && edges.frames == 1 &&
         edges.pixels() >= kMinPixels && edges.height / 16 > reach &&
         device::memory_type_of(image.bytes.data) == cudaMemoryTypeHost &&
         device::memory_type_of(edges.data) != cudaMemoryTypeManaged;
}

Staging::Bands& Staging::start_bands() {
  if (!bands_) bands_ = std::make_unique<Bands>();
  Bands& bands = *bands_;
  // Earlier work on the caller's stream may still be writing the image.
  bands.sent[0].record(queue_.stream());
  bands.sent[0].hold_up(bands.uploads.get());
  return bands;
}

void Staging::send_band(int band, ImageView<std::uint8_t> computed, ImageView<std::uint8_t> edges) {
  const int top = top_of(band, edges.height), rows = top_of(band + 1, edges.height) - top;
  std::uint64_t* bits = reserve_bits(size_of(edges)) + top * words_a_row(edges.width);
  pack_edges(computed.region(0, top, edges.width, rows), reinterpret_cast<std::uint32_t*>(bits),
             queue_.stream());
  bands_->sent[band].record(queue_.stream());
}

void Staging::finish_bands(ImageView<std::uint8_t> edges) {
  // Sleeping threads take as long to wake as the first band takes to come.
  voxpix::detail::parallel_parts(threads_, threads_, [](int) {});
  for (int band = 0; band < kBands; ++band) {
    bands_->sent[band].wait();
    expand(edges, top_of(band, edges.height), top_of(band + 1, edges.height));
  }
}

}  // namespace voxpix::edge::detail
