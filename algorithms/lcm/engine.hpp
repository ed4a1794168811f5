#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include <voxpix/lcm.hpp>

#include "common/checks.hpp"

namespace voxpix::lcm::detail {

constexpr int kMaxSide = 32768;
constexpr int kMaxFrames = 65535;

/// Throws InvalidArgument, naming the value at fault.
void check_parameters(const Parameters& parameters);

/// Marked pixels side by side in one row, from `begin` up to but excluding `end`.
struct Span {
  int frame;
  int y;
  int begin;
  int end;
  float peak;
};

/// The spans that there is room for from the start. More make their lists grow.
inline std::size_t expected_spans(const voxpix::detail::ImageSize& size) {
  return std::size_t{1} * size.width * size.height * size.frames / 256;
}

using Frames = std::variant<ImageView<const std::uint8_t>, ImageView<const std::uint16_t>,
                            ImageView<const float>>;

/// For LCM and MPCM, whose sums must be exact.
template <class Use>
decltype(auto) visit_integers(const Frames& frames, const Use& use) {
  if (const auto* bytes = std::get_if<0>(&frames)) return use(*bytes);
  if (const auto* words = std::get_if<1>(&frames)) return use(*words);
  throw InvalidArgument("frames: of the methods, only cfar takes floats");
}

/// The stages up to the bit array. Its arguments have been checked. It keeps the last contrast map,
/// in a layout of its own.
class Engine {
 public:
  virtual ~Engine() = default;

  /// May return before the work is done only if all the views are on the device.
  virtual void mark(const Frames& frames, const Marks& marks) = 0;

  /// An engine that can group the marks where they lie fills each frame's detection. Otherwise it
  /// returns false, and the host groups them.
  virtual bool detect(const Frames& /*frames*/, std::vector<Detection>& /*detections*/) {
    return false;
  }

  /// Sets each span's peak from the last map.
  virtual void measure_peaks(std::vector<Span>& spans) = 0;
  virtual void copy_map(ImageView<float> map) = 0;

  virtual void reserve(const voxpix::detail::ImageSize& /*size*/) {}
  virtual void set_stream(Stream /*stream*/) {}

  /// The GPU's shared memory that a block took for the last map.
  virtual std::size_t shared_bytes() const { return 0; }
};

}  // namespace voxpix::lcm::detail
