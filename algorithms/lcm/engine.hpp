#pragma once

#include <cstdint>
#include <memory>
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

/// The stages up to the bit array. Its arguments have been checked. It keeps the last contrast map,
/// in a layout of its own.
class Engine {
 public:
  virtual ~Engine() = default;

  /// May return before the work is done only if all the views are on the device.
  virtual void mark(ImageView<const std::uint8_t> frames, const Marks& marks) = 0;
  virtual void mark(ImageView<const std::uint16_t> frames, const Marks& marks) = 0;

  /// Sets each span's peak from the last map.
  virtual void measure_peaks(std::vector<Span>& spans) = 0;
  virtual void copy_map(ImageView<float> map) = 0;

  virtual void reserve(const voxpix::detail::ImageSize& /*size*/) {}
  virtual void set_stream(Stream /*stream*/) {}

  /// The GPU's shared memory that a block took for the last map.
  virtual std::size_t shared_bytes() const { return 0; }
};

}  // namespace voxpix::lcm::detail
