#include <algorithm>
#include <atomic>
#include <vector>

#include "common/headroom.hpp"
#include "cpu/edge/bit_planes.hpp"
#include "cpu/edge/blur.hpp"
#include "cpu/threads.hpp"
#include "edge/gradient.hpp"
#include "engines.hpp"

namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;
using voxpix::detail::ImageSize;
using voxpix::detail::parallel_parts;
using voxpix::detail::share_of;

/// Cuts a batch into a few bands for each thread, so that those with plain ones take more.
class Bands {
 public:
  Bands(int height, int frames, int threads)
      : height_(height),
        rows_(std::max(kMinRows, divide_up(height, divide_up(kToThread * threads, frames)))),
        in_frame_(divide_up(height, rows_)),
        count_(in_frame_ * frames) {}

  int count() const { return count_; }
  Band operator[](int index) const {
    const int top = index % in_frame_ * rows_;
    return {index / in_frame_, top, std::min(top + rows_, height_)};
  }

 private:
  static constexpr int kToThread = 3;
  static constexpr int kMinRows = 16;  // each band also computes two rows of its neighbours

  int height_;
  int rows_;
  int in_frame_;
  int count_;
};

template <class Pixel>
void compute_maps(const Job<Pixel>& job, Norm norm, Band band) {
  const auto image = job.image.frame(band.frame);
  for (int y = band.top; y < band.bottom; ++y) {
    for (int x = 0; x < image.width; ++x) {
      write_maps(job.maps, x, y, band.frame, strongest_gradient_at(image, x, y, norm), norm);
    }
  }
}

class Cpu final : public EngineFor<Cpu> {
 public:
  Cpu(const Parameters& parameters, const Execution& execution)
      : EngineFor(parameters), scratch_(voxpix::detail::thread_count(execution)) {}

  template <class Pixel>
  void run(Job<Pixel> job) {
    check_job_on_host(job);
    const auto& image = job.image;
    const Thresholds thresholds = thresholds_for<Pixel>(parameters_);
    const bool hysteresis = thresholds.need_hysteresis();
    make_room<Pixel>(voxpix::detail::size_of(image));
    if (hysteresis) planes_.reshape(image.width, image.height, image.frames);
    const Bands bands(image.height, image.frames, threads());
    const int parts = std::min(threads(), bands.count());

    if (parameters_.blur != 0) job.image = blurred(job, bands, parts);
    std::atomic<int> next_band{0};
    parallel_parts(parts, threads(), [&](int part) {
      scratch_[part].resize(row_scratch_size<Pixel>(image.width));
      for (int index = next_band++; index < bands.count(); index = next_band++) {
        const Band band = bands[index];
        const BitRows bits = hysteresis ? planes_.rows(band) : BitRows{};
        suppress_band(job, thresholds, band, bits, scratch_[part]);
        if (hysteresis) planes_.spread_within(band);
        if (job.wants_maps()) compute_maps(job, parameters_.norm, band);
      }
    });
    if (!hysteresis) return;
    for (int index = 0; index < bands.count(); ++index) planes_.spread_across_top(bands[index]);
    parallel_parts(parts, threads(), [&](int part) {
      for (auto [index, end] = share_of(bands.count(), part, parts); index < end; ++index) {
        expand_band(planes_.rows(bands[index]), bands[index], job.edges);
      }
    });
  }

  void reserve(const ImageSize& size) override {
    voxpix::detail::start_threads(threads());
    make_room<std::uint16_t>(size);
  }

 private:
  int threads() const { return static_cast<int>(scratch_.size()); }

  template <class Pixel>
  ImageView<const Pixel> blurred(const Job<Pixel>& job, const Bands& bands, int parts) {
    const auto& image = job.image;
    blurred_.resize(std::max(blurred_.size(), image.pixels() * sizeof(Pixel)));
    const ImageView<Pixel> room{reinterpret_cast<Pixel*>(blurred_.data()),
                                image.width,
                                image.height,
                                image.row_bytes(),
                                Memory::host,
                                image.frames,
                                image.row_bytes() * image.height};
    parallel_parts(parts, threads(), [&](int part) {
      scratch_[part].resize(row_scratch_size<Pixel>(image.width));
      for (auto [index, end] = share_of(bands.count(), part, parts); index < end; ++index) {
        blur_band(job, parameters_.blur, bands[index], bytes_of(room), scratch_[part]);
      }
    });
    return room;
  }

  template <class Pixel>
  void make_room(const ImageSize& size) {
    if (parameters_.blur != 0) {
      voxpix::detail::reserve_with_headroom(blurred_,
                                            sizeof(Pixel) * size.width * size.height * size.frames);
    }
    for (RowScratch& scratch : scratch_) {
      voxpix::detail::reserve_with_headroom(scratch, row_scratch_size<Pixel>(size.width));
    }
    if (thresholds_for<Pixel>(parameters_).need_hysteresis()) {
      planes_.reserve(size.width, size.height, size.frames);
    }
  }

  std::vector<RowScratch> scratch_;  // one for each thread
  BitPlanes planes_;
  std::vector<std::byte> blurred_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<Cpu>(parameters, execution);
}

}  // namespace voxpix::edge::detail
