#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <voxpix/error.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/ndt_map.hpp>
#include <voxpix/ndt_types.hpp>
#include <voxpix/point_view.hpp>

namespace voxpix::ndt {

/// Registers scans to one target by the normal distributions transform. The same inputs and
/// settings give the same bits on every run. One thread at a time may use an object.
///
/// Calls throw InvalidArgument, Unavailable or CudaError. A registration that fails is no error:
/// read Result::status.
class Registration {
 public:
  explicit Registration(const Parameters& parameters = {}, const Execution& execution = {});
  Registration(Registration&&) noexcept;
  Registration& operator=(Registration&&) noexcept;
  ~Registration();

  /// Builds a map, which serves every later call. With `cuda` the work on up to 131,072 points is
  /// only queued, and points in device or pinned memory must stay as they are until the stream has
  /// reached it.
  /// Before the first call, and after one that throws, the target is empty.
  void set_target(PointView target);

  /// Takes a shared map as the target, whatever it holds at each later call. It must be of this
  /// object's backend and GPU, and this object built with its `parameters()`, or with others that
  /// give the same voxels.
  void set_map(std::shared_ptr<const Map> map);

  /// Changes those two Parameters, and keeps the map.
  void set_stopping(int max_iterations, double tolerance);

  /// Returns once the pose is on the host. `levels` stops after that many voxel sizes; 0 uses all.
  /// A doubtful pose costs a few more solves, which docs/algorithms.md describes.
  Result align(PointView source, const Pose& guess = Pose::Identity(), int levels = 0);

  /// Solves from every guess at once, and returns the result with the highest score.
  Result search(PointView source, const std::vector<Pose>& guesses,
                std::vector<Hypothesis>* hypotheses = nullptr);

  /// Scores one pose at the finest level.
  Evaluation evaluate(PointView source, const Pose& pose);

  /// Gives a pose that another solver found the status and the covariance that `align` would.
  Result inspect(PointView source, const Pose& pose);

  /// Allocates now what `set_target` and `align` need for clouds up to these sizes, with up to
  /// `stride` bytes a point. The target is empty afterwards. With `cuda`, a target of over 131,072
  /// points gets a cell for every fourth, and a sparser one grows further.
  void reserve(std::size_t target_points, std::size_t source_points, std::size_t stride = 16);

  /// Orders later calls on `stream`, after all that this object has queued on its present one,
  /// which must still exist.
  void set_stream(Stream stream);

  /// As it was given, but with the backend, the threads and the GPU settled.
  const Execution& execution() const;

  // For the harness's own variants, and no part of the API.
  explicit Registration(detail::Engine&& engine);
  const detail::Engine& engine() const { return *engine_; }

 private:
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace voxpix::ndt
