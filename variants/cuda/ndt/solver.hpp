#pragma once

#include <memory>

#include "cuda/launch.hpp"
#include "cuda/ndt/map.hpp"

namespace voxpix::ndt::detail {

constexpr int kDroppedRadix = 32;

struct SolveTask {
  Cloud source;  // on the device
  MapView map;
  Levels levels;
  Schedule schedule;
  bool checks;
  bool centre_is_given = false;
  RotationCentre centre{};
};

/// The global memory in which the blocks of one guess meet: the rotation centre, then four tables
/// of partial sums with a row for each block.
struct Exchange {
  static constexpr unsigned size_for(int blocks) { return (1 + 4 * blocks) * kSumCount; }

  VOXPIX_HD volatile unsigned long long* centre() const {
    return reinterpret_cast<unsigned long long*>(words);
  }
  VOXPIX_HD volatile unsigned* partial_sums(int table, int blocks) const {
    return words + (1 + table * blocks) * kSumCount;
  }

  unsigned* words;
};

/// The kernel writes this and the outcomes straight into pinned memory, so no copy follows it.
struct SolveReport {
  RotationCentre centre;
  Counts counts;
  PlaneSums<float> planes[kMaxCheckedGuesses];
  volatile bool done[kMaxCheckedGuesses];  // each is its guess's last store
};

struct SolveArguments {
  SolveTask task;
  Exchange exchange;       // of the first guess
  Exchange next_exchange;  // the kernel clears it, which spares the next launch a memset
  unsigned stale_words;    // in that one
  unsigned guess_count;
  Motion only_guess;      // by value, which spares a read over the link
  const Motion* guesses;  // null for a single guess
  Outcome<Linearisation<float>>* outcomes;
  SolveReport* report;
};

/// Runs the whole optimiser in one kernel.
class CudaSolver : public Solver {
 public:
  CudaSolver(std::shared_ptr<device::Queue> queue, Neighbours neighbours, int block);

  Counts solve(const VoxelMap& map, const Job& job) override;
  void reserve(std::size_t points, std::size_t stride) override;
  void set_stream(Stream stream) override { queue_->set_stream(stream); }

  // The steps of `solve`, for a caller that drives several GPUs. The queue's must be current.
  Motion* room_for_guesses(std::size_t count);
  void launch(const SolveTask& task);
  Counts wait();
  const Outcome<Linearisation<float>>& outcome(std::size_t guess) const {
    return outcomes_.data()[guess];
  }
  const PlaneSums<float>& planes(std::size_t guess) const { return report_.data()->planes[guess]; }

 protected:
  /// A study replaces the kernel.
  virtual int blocks_on_multiprocessor() const;
  virtual void run_kernel(device::Launch& launch, const SolveArguments& arguments) const;

  int block_;

 private:
  Exchange exchange(int which) const { return {exchanges_.data() + which * exchanges_.size() / 2}; }

  int search_block_;
  std::shared_ptr<device::Queue> queue_;
  int cells_searched_;
  int blocks_on_multiprocessor_ = 0;
  PointBuffer source_{*queue_};
  std::size_t guess_count_ = 0;
  device::PinnedScratch<Motion> guesses_{*queue_};
  device::PinnedScratch<Outcome<Linearisation<float>>> outcomes_{*queue_};
  device::PinnedBuffer<SolveReport> report_;
  device::Buffer<unsigned> exchanges_;  // two, which launches take in turn
  int clean_exchange_ = -1;
  unsigned stale_words_ = 0;
};

}  // namespace voxpix::ndt::detail
