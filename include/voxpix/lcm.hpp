#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/image_view.hpp>
#include <voxpix/lcm_types.hpp>

namespace voxpix::lcm {

namespace detail {
class Engine;
struct Workspace;
using EngineFactory = std::unique_ptr<Engine>(const Parameters&, const Execution&);
}  // namespace detail

/// Finds small targets in infrared frames of up to 32,768 pixels a side, singly or in batches of up
/// to 65,535. Each frame is judged by itself. One thread at a time may use an object.
///
/// Every call throws InvalidArgument for a parameter or view that it cannot work with.
class Detector {
 public:
  explicit Detector(const Parameters& parameters = {}, const Execution& execution = {});
  Detector(Detector&&) noexcept;
  Detector& operator=(Detector&&) noexcept;
  ~Detector();

  /// One detection a frame, which last until the next `detect` or `reserve`. `mask`, if given, is
  /// in host memory, and gets 255 on the targets and 0 elsewhere.
  const std::vector<Detection>& detect(ImageView<const std::uint8_t> frames,
                                       ImageView<std::uint8_t> mask = {});
  const std::vector<Detection>& detect(ImageView<const std::uint16_t> frames,
                                       ImageView<std::uint8_t> mask = {});
  /// Only `cfar` takes floats, such as degrees. It reads NaN, and anything beyond ±10^12, as 0.
  const std::vector<Detection>& detect(ImageView<const float> frames,
                                       ImageView<std::uint8_t> mask = {});

  /// Stops at the bit array. If `frames` and `marks` are both on the device, the work is only
  /// queued on the stream.
  void mark(ImageView<const std::uint8_t> frames, const Marks& marks);
  void mark(ImageView<const std::uint16_t> frames, const Marks& marks);
  void mark(ImageView<const float> frames, const Marks& marks);

  /// The contrast map of the last frames. A copy to the device is only queued on the stream.
  void copy_map(ImageView<float> map);

  /// Allocates now what `detect` and `mark` need for frames up to this size that lie in `memory`,
  /// and have up to one pixel in 256 above the threshold. It discards the last map.
  void reserve(int width, int height, int frames = 1, Memory memory = Memory::host);

  /// Orders later calls on `stream`, after all that this object has queued on its present one,
  /// which must still exist.
  void set_stream(Stream stream);

  /// As it was given, but with the backend, the threads and the GPU settled.
  const Execution& execution() const { return execution_; }

  // For the harness's own variants, and no part of the API.
  Detector(const Parameters& parameters, const Execution& execution, detail::EngineFactory* make);
  const detail::Engine& engine() const { return *engine_; }

 private:
  template <class Pixel>
  const std::vector<Detection>& detect_in(ImageView<const Pixel> frames,
                                          ImageView<std::uint8_t> mask);
  template <class Pixel>
  void mark_in(ImageView<const Pixel> frames, const Marks& marks);

  Execution execution_;
  std::unique_ptr<detail::Engine> engine_;
  std::unique_ptr<detail::Workspace> workspace_;
};

}  // namespace voxpix::lcm
