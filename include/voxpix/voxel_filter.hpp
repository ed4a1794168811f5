#pragma once

#include <cstddef>
#include <memory>

#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/point_view.hpp>

namespace voxpix::ndt {

namespace detail {
struct Engine;
}  // namespace detail

/// Thins a cloud to the centroid of each occupied cube, in the order in which the cloud first meets
/// the cubes. `cpu` and `cuda` give the same bits. One thread at a time may use an object.
class VoxelFilter {
 public:
  /// `leaf` is the cubes' side, from 1e-6 to 1e6.
  explicit VoxelFilter(double leaf, const Execution& execution = {});
  VoxelFilter(VoxelFilter&&) noexcept;
  VoxelFilter& operator=(VoxelFilter&&) noexcept;
  ~VoxelFilter();

  /// The result is in the same kind of memory as `points`, and lasts until the next call. Points
  /// that are not finite, or are (0, 0, 0), are dropped. Those over a million leaves out are kept.
  PointView apply(PointView points);

  /// Copies the last result to `to`, which has its size and a stride of 12 bytes. A copy to the
  /// device is only queued.
  void copy_result(MutablePointView to);

  /// Allocates now what clouds of up to this size need.
  void reserve(std::size_t points, std::size_t stride = 16);

  /// Orders later calls on `stream`, after all that this object has queued on its present one,
  /// which must still exist.
  void set_stream(Stream stream);

  /// As it was given, but with the backend, the threads and the GPU settled.
  const Execution& execution() const;

 private:
  VoxelFilter(double leaf, detail::Engine&& engine);

  double leaf_;
  std::size_t result_size_ = 0;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace voxpix::ndt
