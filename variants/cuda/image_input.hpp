#pragma once

#include "common/checks.hpp"
#include "cuda/image.hpp"

namespace voxpix::device {

/// Brings images to the device. The driver would copy pageable memory on one thread, so here
/// several copy it to pinned memory, a piece at a time, while the link carries the last piece.
class ImageInput {
 public:
  ImageInput(Queue& queue, int threads) : queue_(queue), threads_(threads) {}

  /// Returns the room on the device.
  template <class Pixel>
  ImageView<Pixel> reserve(const detail::ImageSize& size) {
    const auto room = buffer_.reserve<Pixel>(size.width, size.height, size.frames);
    reserve_staging(room.frames * room.frame_stride, room.pitch);
    return room;
  }

  /// The view itself if it is on the device, and else a copy of it there. In that case the caller
  /// waits for the queue before the next call.
  template <class Pixel>
  ImageView<const Pixel> on_device(ImageView<const Pixel> view) {
    if (view.memory == Memory::device) return view;
    const ImageView<Pixel> room = reserve<Pixel>(detail::size_of(view));
    if (memory_type_of(view.data) == cudaMemoryTypeUnregistered) {
      stage(reinterpret_cast<std::byte*>(room.data), room.pitch, view);
    } else {
      copy_image(room, view, queue_.stream());
    }
    return room;
  }

 private:
  void reserve_staging(std::size_t bytes, std::size_t pitch);
  void stage(std::byte* to, std::size_t pitch, const detail::ImageLayout& image);

  Queue& queue_;
  int threads_;
  ImageBuffer buffer_{queue_};
  PinnedScratch<std::byte> staging_{queue_};
};

}  // namespace voxpix::device
