#pragma once

#include <memory>
#include <vector>

#include "cuda/ndt/point_buffer.hpp"
#include "ndt/engine.hpp"

namespace voxpix::ndt::detail {

/// Thins a cloud without waiting for it. The solver reads the result's size on the device.
class CudaFilter final : public Filter {
 public:
  CudaFilter(std::shared_ptr<device::Queue> queue, int threads)
      : queue_(std::move(queue)), input_(*queue_, threads) {}

  Cloud thin(const Sweep& sweep) override;
  PointView result(Memory memory) override;
  void copy_result(MutablePointView to) override;
  void reserve(std::size_t points, std::size_t stride) override;

  /// An entry of a hash table. All zero is empty, so `first` is kept inverted.
  struct Entry {
    CellKey key;
    Cube cube;
  };

 private:
  void make_room(std::size_t points);

  std::shared_ptr<device::Queue> queue_;
  PointBuffer input_;
  device::PinnedScratch<float> phases_{*queue_};
  device::Scratch<Entry> table_{*queue_};
  device::Scratch<std::uint32_t> entries_{*queue_};  // of each point
  device::Scratch<std::uint32_t> counts_{*queue_};   // the result's size, then each block's share
  device::Scratch<Float3> centroids_{*queue_};
  std::vector<Float3> on_host_;
  std::uint64_t phases_are_free_after_ = 0;  // so many of the queue's waits
};

}  // namespace voxpix::ndt::detail
