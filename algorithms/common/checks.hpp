#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/image_view.hpp>
#include <voxpix/point_view.hpp>

// Argument checks that all algorithms share. Each throws InvalidArgument, naming the view.
namespace voxpix::detail {

constexpr int kMaxThreads = 1024;

/// All of an image that decides how much memory its processing needs.
struct ImageSize {
  int width;
  int height;
  int frames;
  Memory memory;
};

template <class Pixel>
ImageSize size_of(const ImageView<Pixel>& view) {
  return {view.width, view.height, view.frames, view.memory};
}

/// An image view without its pixel type.
struct ImageLayout {
  template <class Pixel>
  ImageLayout(const ImageView<Pixel>& view)
      : bytes{reinterpret_cast<const std::byte*>(view.data),
              view.width,
              view.height,
              view.pitch,
              view.memory,
              view.frames,
              view.frame_stride},
        pixel_size(sizeof(Pixel)),
        channel_size(alignof(Pixel)) {}

  ImageView<const std::byte> bytes;  // its width still counts pixels
  std::size_t pixel_size;
  std::size_t channel_size;
};

/// For an enum whose values run from 0 to `last`.
template <class Enum>
void check_enum(Enum value, Enum last, const char* name) {
  if (static_cast<unsigned>(value) <= static_cast<unsigned>(last)) return;
  throw InvalidArgument(std::string(name) + " has no value " +
                        std::to_string(static_cast<int>(value)));
}

void check_memory(Memory memory, std::string_view name);
void check_execution(const Execution& execution);
void check_cloud_size(std::size_t points, std::size_t stride, std::string_view name);
void check_points(PointView points, std::string_view name);
void check_image_size(const ImageSize& size, std::string_view name);
void check_image(const ImageLayout& image, std::string_view name);

/// For backends that cannot read device memory.
void check_on_host(Memory memory, std::string_view name);

/// Exact to the byte, so two regions side by side in one image are accepted.
void check_disjoint(const ImageLayout& first, std::string_view first_name,
                    const ImageLayout& second, std::string_view second_name);

/// A number as people write it, for messages.
std::string number_text(double value);

}  // namespace voxpix::detail
