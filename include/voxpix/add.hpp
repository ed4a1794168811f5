#pragma once

#include <cstddef>
#include <memory>

#include <voxpix/add_types.hpp>
#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/point_view.hpp>

namespace voxpix::add {
namespace detail {
class Engine;
}

/// Adds an offset to x, y and z of every point, in place. Every backend gives the same bits: NaNs
/// and other fields keep theirs. One object serves one thread at a time.
class Adder {
 public:
  /// Throws InvalidArgument for an offset that is not finite, and Unavailable for `cuda` without a
  /// GPU.
  explicit Adder(const Parameters& parameters = {}, const Execution& execution = {});
  Adder(Adder&&) noexcept;
  Adder& operator=(Adder&&) noexcept;
  ~Adder();

  /// For a device view it only queues work on the stream. A host view, of any size, is done when it
  /// returns. Fields between the points may be written again with the values that they had.
  void apply(MutablePointView points);

  /// Allocates now what host clouds of up to this size need.
  void reserve(std::size_t points, std::size_t stride = 16);

  /// Orders later calls on `stream`, after all that this object has queued on its present one,
  /// which must still exist.
  void set_stream(Stream stream);

  /// As it was given, but with the backend, the threads and the GPU settled.
  const Execution& execution() const { return execution_; }

 private:
  Execution execution_;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace voxpix::add
