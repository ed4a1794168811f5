#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <voxpix/edge_types.hpp>
#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/image_view.hpp>

namespace voxpix::edge {
namespace detail {
class Engine;
}

/// Sobel gradient, non-maximum suppression and binarisation. On 8-bit images every backend gives
/// the bits of cv::Canny with aperture 3. One object serves one thread at a time.
class Detector {
 public:
  /// Throws InvalidArgument for a NaN threshold or another blur, and Unavailable for `cuda` without
  /// a GPU.
  explicit Detector(const Parameters& parameters = {}, const Execution& execution = {});
  Detector(Detector&&) noexcept;
  Detector& operator=(Detector&&) noexcept;
  ~Detector();

  /// Sets `edges` to 255 on edges and 0 elsewhere. The views have one size and do not overlap, or
  /// it throws InvalidArgument and writes nothing. If all of them are on the device, it only queues
  /// work on the stream; otherwise the outputs are complete when it returns.
  void detect(ImageView<const std::uint8_t> image, ImageView<std::uint8_t> edges,
              const GradientMaps& maps = {});
  void detect(ImageView<const std::uint16_t> image, ImageView<std::uint8_t> edges,
              const GradientMaps& maps = {});
  void detect(ImageView<const Colour<std::uint8_t>> image, ImageView<std::uint8_t> edges,
              const GradientMaps& maps = {});
  void detect(ImageView<const Colour<std::uint16_t>> image, ImageView<std::uint8_t> edges,
              const GradientMaps& maps = {});

  /// Changes those two Parameters for later calls.
  void set_thresholds(double low, std::optional<double> high = {});

  /// Allocates now what images up to this size need, if they and their edges lie in `memory`.
  /// Colour, gradient maps in host memory and a new hysteresis take more at their first use.
  void reserve(int width, int height, int frames = 1, Memory memory = Memory::host);

  /// Orders later calls on `stream`, after all that this object has queued on its present one,
  /// which must still exist.
  void set_stream(Stream stream);

  /// As it was given, but with the backend, the threads and the GPU settled.
  const Execution& execution() const { return execution_; }

 private:
  Execution execution_;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace voxpix::edge
