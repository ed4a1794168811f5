#include "edge/blur.hpp"

#include "cuda/edge/kernels.hpp"
#include "cuda/launch.hpp"

namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;

// A thread's patch of one channel. It loads single channels, so any address will do.
constexpr int kColumns = 4;
constexpr int kRows = 16;
constexpr int kBlock = 128;

template <class T>
struct alignas(kColumns * sizeof(T)) PatchRow {
  T values[kColumns];
};

/// `blurred` has rows that are aligned and padded to 16 bytes.
template <class T, class Blur>
__global__ void __launch_bounds__(kBlock)
    edge_blur(ImageView<const T> image, int channels, ImageView<std::byte> blurred, unsigned across,
              unsigned down) {
  constexpr int kHalo = 2 * Blur::kRadius;
  const unsigned index = blockIdx.x * kBlock + threadIdx.x;
  const int channel = index % across % channels;
  const int left = index % across / channels * kColumns;
  const int top = index / across % down * kRows;
  const int frame = index / across / down;
  if (frame >= image.frames) return;

  unsigned offsets[kColumns + kHalo];
  VOXPIX_UNROLL
  for (int i = 0; i < kColumns + kHalo; ++i) {
    offsets[i] = mirrored(left + i - Blur::kRadius, image.width) * channels + channel;
  }
  unsigned sums[kRows + kHalo][kColumns];
  VOXPIX_UNROLL
  for (int y = 0; y < kRows + kHalo; ++y) {
    const T* row = image.row(mirrored(top + y - Blur::kRadius, image.height), frame);
    unsigned pixels[kColumns + kHalo];
    VOXPIX_UNROLL
    for (int i = 0; i < kColumns + kHalo; ++i) pixels[i] = __ldg(row + offsets[i]);
    VOXPIX_UNROLL
    for (int i = 0; i < kColumns; ++i)
      sums[y][i] = Blur::sum([&](int tap) { return pixels[i + tap]; });
  }
  VOXPIX_UNROLL
  for (int y = 0; y < kRows; ++y) {
    if (top + y >= image.height) return;
    PatchRow<T> row;
    VOXPIX_UNROLL
    for (int i = 0; i < kColumns; ++i) {
      row.values[i] = Blur::rounded(Blur::sum([&](int tap) { return sums[y + tap][i]; }));
    }
    T* to = reinterpret_cast<T*>(blurred.row(top + y, frame)) + left * channels + channel;
    if (channels == 1) {
      *reinterpret_cast<PatchRow<T>*>(to) = row;
      continue;
    }
    VOXPIX_UNROLL
    for (int i = 0; i < kColumns; ++i) {
      if (left + i < image.width) to[i * channels] = row.values[i];
    }
  }
}

template <class Pixel>
void launch(const ImageView<const Pixel>& image, int size, ImageView<std::byte> blurred,
            Stream stream) {
  using T = Channel<Pixel>;
  const auto kernel = size == 3   ? edge_blur<T, Blur<3>>
                      : size == 5 ? edge_blur<T, Blur<5>>
                                  : edge_blur<T, Blur<7>>;
  const ImageView<const T> channels{
      channels_of(image.data), image.width, image.height, image.pitch, image.memory, image.frames,
      image.frame_stride};
  const unsigned across = divide_up(image.width, kColumns) * kChannels<Pixel>;
  const unsigned down = divide_up(image.height, kRows);
  device::Launch(divide_up<unsigned>(across * down * image.frames, kBlock), kBlock, stream)
      .run("edge_blur", kernel, channels, kChannels<Pixel>, blurred, across, down);
}

}  // namespace

void blur_image(const AnyJob& any, int size, ImageView<std::byte> blurred,
                const KernelSettings& settings) {
  std::visit([&](const auto& job) { launch(job.image, size, blurred, settings.stream); }, any);
}

}  // namespace voxpix::edge::detail
