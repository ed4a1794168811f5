#pragma once

#include <array>
#include <memory>

#include "cuda/image_input.hpp"
#include "edge/engine.hpp"

namespace voxpix::edge::detail {

/// Carries a job's views that are on the host to the device and back. Edges cross the link as bits,
/// which the host's threads expand.
class Staging {
 public:
  Staging(device::Queue& queue, int threads) : queue_(queue), threads_(threads) {}

  void reserve(const voxpix::detail::ImageSize& size);

  /// Calls `enqueue` with jobs that are all on the device. Waits only if the host's memory is in
  /// use. No edge depends on a row that is further than `reach` from its own.
  template <class Pixel, class Enqueue>
  void run(const Job<Pixel>& job, int reach, Enqueue enqueue) {
    const GradientMaps& maps = job.maps;
    if (!(on_host(job.image) || on_host(job.edges) || on_host(maps.magnitude) ||
          on_host(maps.direction) || on_host(maps.dx) || on_host(maps.dy))) {
      return enqueue(job);
    }
    queue_.refuse_capture("finding edges with a view in host memory");
    if (is_worth_bands(job.image, job.edges, reach) && !job.wants_maps()) {
      return run_in_bands(job, reach, enqueue);
    }
    const Job<Pixel> resident{image_.on_device(job.image),
                              edges_.output(job.edges),
                              {maps_[0].output(maps.magnitude), maps_[1].output(maps.direction),
                               maps_[2].output(maps.dx), maps_[3].output(maps.dy)}};
    enqueue(resident);
    finish(job.edges, maps, resident.edges, resident.maps);
  }

 private:
  static constexpr int kBands = 4;

  template <class Pixel>
  static bool on_host(const ImageView<Pixel>& view) {
    return view.data != nullptr && view.memory == Memory::host;
  }

  /// From pinned memory the link is all that takes time, so one band's edges are found and expanded
  /// while it carries the next.
  template <class Pixel, class Enqueue>
  void run_in_bands(const Job<Pixel>& job, int reach, Enqueue enqueue) {
    const auto size = voxpix::detail::size_of(job.image);
    const ImageView<Pixel> image = image_.reserve<Pixel>(size);
    const ImageView<std::uint8_t> edges = edges_.output(job.edges);
    const auto rows = [&](auto view, int top, int bottom) {
      return view.region(0, top, size.width, bottom - top);
    };
    const auto end_of = [&](int band) {
      return std::min(top_of(band + 1, size.height) + reach, size.height);
    };
    Bands& bands = start_bands();
    for (int band = 0, uploaded = 0; band < kBands; uploaded = end_of(band++)) {
      device::copy_image(rows(image, uploaded, end_of(band)),
                         rows(job.image, uploaded, end_of(band)), bands.uploads.get());
      bands.uploaded[band].record(bands.uploads.get());
    }
    for (int band = 0; band < kBands; ++band) {
      const int top = std::max(top_of(band, size.height) - reach, 0);
      bands.uploaded[band].hold_up(queue_.stream());
      enqueue(Job<Pixel>{rows(image, top, end_of(band)), rows(edges, top, end_of(band))});
      send_band(band, edges, job.edges);
    }
    finish_bands(job.edges);
  }

  struct Bands {
    device::OwnedStream uploads = device::make_stream();
    std::array<device::Event, kBands> uploaded;
    std::array<device::Event, kBands> sent;
  };

  static int top_of(int band, int height);
  static bool is_worth_bands(const voxpix::detail::ImageLayout& image,
                             ImageView<std::uint8_t> edges, int reach);
  Bands& start_bands();
  void send_band(int band, ImageView<std::uint8_t> computed, ImageView<std::uint8_t> edges);
  void finish_bands(ImageView<std::uint8_t> edges);

  void finish(ImageView<std::uint8_t> edges, const GradientMaps& maps,
              ImageView<std::uint8_t> computed_edges, const GradientMaps& computed_maps);
  std::uint64_t* reserve_bits(const voxpix::detail::ImageSize& size);
  void prefetch(ImageView<std::uint8_t> edges) const;
  void expand(ImageView<std::uint8_t> edges, std::size_t first_row, std::size_t end_row) const;

  device::Queue& queue_;
  int threads_;
  device::ImageInput image_{queue_, threads_};
  device::ImageBuffer edges_{queue_};
  std::array<device::ImageBuffer, 4> maps_{device::ImageBuffer(queue_), device::ImageBuffer(queue_),
                                           device::ImageBuffer(queue_),
                                           device::ImageBuffer(queue_)};
  device::PinnedScratch<std::uint64_t> bits_{queue_};
  std::unique_ptr<Bands> bands_;
};

}  // namespace voxpix::edge::detail
