#pragma once

#include <memory>

#include "cuda/ndt/map_view.hpp"
#include "cuda/ndt/point_buffer.hpp"
#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

/// A map on the GPU. The host keeps room for its cells and for the worst that one batch of points
/// can add, so a scan goes in without a wait, and the memory follows the cells.
class CudaMap final : public GrowingMap {
 public:
  static constexpr std::size_t kBatch = 1 << 17;

  /// How far the cells fall short of one for each point that was ever inserted. Both only rise, so
  /// the host may read them at any time, and an old value errs on the safe side.
  struct Spare {
    volatile std::uint64_t in_a_level;
    volatile std::uint64_t in_all;
  };

  CudaMap(std::shared_ptr<device::Queue> queue, const Parameters& parameters);

  void build(PointView target) override;
  void reserve(std::size_t points, std::size_t stride) override;
  void insert(PointView points, const Placement& placement) override;
  void keep(const Ball& ball) override;
  std::vector<Cell> cells() const override;
  void assign(const std::vector<Cell>& cells) override;

  /// Makes another queue wait for the last change.
  void hold_up(const device::Queue& reader) const;

  const Levels& levels() const { return levels_; }
  const MapView& view() const { return view_; }
  std::size_t slot_bytes() const { return slots_.bytes(); }
  std::size_t voxel_bytes() const { return voxels_.bytes(); }

 private:
  struct Room {
    std::size_t in_a_level;
    std::size_t in_all;
  };

  Room worst_case(std::size_t points) const { return {points, points * levels_.count}; }
  Room occupied_at_most() const;
  bool has_room_for(std::size_t points) const;
  MapCounters read_counters() const;
  void set_occupied(const Room& cells);

  void allocate(const Room& needed, const Room& roomy);
  void clear(unsigned dropped);
  void link(const Cell* from, unsigned count, const Ball& ball);
  void grow_for(std::size_t points);
  void insert_batches(PointView points, const Placement& placement, bool reports);

  std::shared_ptr<device::Queue> queue_;
  Levels levels_;
  PointBuffer points_{*queue_};
  device::Scratch<Slot> slots_{*queue_};
  device::Scratch<Cell> cells_{*queue_};
  device::Scratch<Cell> old_cells_{*queue_};  // while they move
  device::Scratch<Voxel> voxels_{*queue_};
  device::Scratch<std::uint32_t> changed_{*queue_};
  device::Buffer<MapCounters> counters_;
  MapView view_{};  // without slots until there are points
  std::optional<device::Event> last_change_;

  std::uint64_t inserted_ = 0;
  device::PinnedBuffer<Spare> reported_;
  Room known_spare_{};  // from the last time that the host counted
};

}  // namespace voxpix::ndt::detail
