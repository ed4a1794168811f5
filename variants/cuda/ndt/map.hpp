#pragma once

#include <memory>

#include "cuda/ndt/map_view.hpp"
#include "cuda/ndt/point_buffer.hpp"
#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

/// Builds a map on the GPU without waiting for it. As the host never learns how many cells are
/// occupied, the memory is sized for the worst case, which is linear in the points.
class CudaMap final : public Map {
 public:
  CudaMap(std::shared_ptr<device::Queue> queue, const Parameters& parameters);

  void build(PointView target) override;
  void reserve(std::size_t points, std::size_t stride) override;

  const Levels& levels() const { return levels_; }
  const MapView& view() const { return view_; }
  std::size_t slot_bytes() const { return slots_.bytes(); }
  std::size_t voxel_bytes() const { return voxels_.bytes(); }

  /// A cell with enough points to become a voxel.
  struct Candidate {
    Moments moments;
    std::uint32_t slot;
  };

 private:
  void make_room(std::size_t points);

  std::shared_ptr<device::Queue> queue_;
  Levels levels_;
  PointBuffer target_{*queue_};
  device::Scratch<Slot> slots_{*queue_};  // then the counters, so that one kernel clears both
  device::Scratch<Candidate> candidates_{*queue_};
  device::Scratch<Voxel> voxels_{*queue_};
  MapView view_{};
};

}  // namespace voxpix::ndt::detail
