#pragma once

#include "cuda/image.hpp"
#include "edge/engine.hpp"

namespace voxpix::edge::detail {

/// Room on the device for those of a job's views that are on the host.
class Staging {
 public:
  explicit Staging(device::Queue& queue)
      : queue_(queue), image_(queue), edges_(queue), magnitude_(queue), direction_(queue) {}

  void reserve(const voxpix::detail::ImageSize& size) {
    if (size.memory == Memory::device) return;
    image_.reserve<std::uint16_t>(size.width, size.height, size.frames);
    edges_.reserve<std::uint8_t>(size.width, size.height, size.frames);
  }

  /// Calls `enqueue` with a job that is all on the device. Waits only if the host's memory is in
  /// use.
  template <class Pixel, class Enqueue>
  void run(const Job<Pixel>& job, Enqueue enqueue) {
    const auto on_host = [](auto view) {
      return view.data != nullptr && view.memory == Memory::host;
    };
    const bool uses_host = on_host(job.image) || on_host(job.edges) ||
                           on_host(job.maps.magnitude) || on_host(job.maps.direction);
    if (uses_host) queue_.refuse_capture("finding edges with a view in host memory");
    Stream stream = queue_.stream();
    const Job<Pixel> resident{
        image_.input(job.image, stream),
        edges_.output(job.edges),
        {magnitude_.output(job.maps.magnitude), direction_.output(job.maps.direction)}};
    enqueue(resident);

    const auto download = [&](auto wanted, auto computed) {
      if (on_host(wanted)) device::copy_image(wanted, computed, stream);
    };
    download(job.edges, resident.edges);
    download(job.maps.magnitude, resident.maps.magnitude);
    download(job.maps.direction, resident.maps.direction);
    if (uses_host) queue_.wait();
  }

 private:
  device::Queue& queue_;
  device::ImageBuffer image_;
  device::ImageBuffer edges_;
  device::ImageBuffer magnitude_;
  device::ImageBuffer direction_;
};

}  // namespace voxpix::edge::detail
