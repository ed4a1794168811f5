#pragma once

#include "cuda/ndt/lane_math.cuh"
#include "cuda/ndt/solver.hpp"

namespace voxpix::ndt::detail {

/// Lets a group of a cooperative grid's blocks agree on values, with no barrier and no atomic.
/// Whatever steers the optimiser comes through here, so all blocks take the same steps and meet
/// equally often, even if the caller changes the points meanwhile.
///
/// To add up, each block posts its 32 partial sums in global memory and reads everyone's. The
/// lowest bit of each word says which round it is from, so a word proves its own freshness and
/// needs no fence. Rounds alternate between two tables, and a block can post round n + 2 only after
/// all have posted n + 1, and so have read n: one bit is enough.
class GridReduce {
 public:
  struct Shared {
    float sums[2][kWarpSize][kSumCount];
    float centre[4];
  };

  /// All `blocks` must be resident at once, and `exchange` starts as zeros.
  __device__ GridReduce(Shared& shared, Exchange exchange, int blocks, int rank)
      : shared_(shared), exchange_(exchange), blocks_(blocks), rank_(rank) {}

  __device__ unsigned threads() const { return blocks_ * blockDim.x; }
  /// Warps are dealt round the blocks, so that a small sample still spreads over them all.
  __device__ unsigned thread() const {
    return (warp_in_block() * blocks_ + rank_) * kWarpSize + lane_index();
  }

  /// Every thread gets what `find` returns to the first warp of the first block.
  template <class Find>
  __device__ __forceinline__ RotationCentre broadcast(Find find) {
    if (warp_in_block() == 0) {
      const int field = lane_index() % 4;
      float value;
      if (rank_ == 0) {
        const auto [point, scale] = find();
        value = field == 0 ? point.x : field == 1 ? point.y : field == 2 ? point.z : scale;
        if (blocks_ > 1 && lane_index() < 4)
          exchange_.centre()[field] = kPosted | __float_as_uint(value);
      } else {
        unsigned long long word;
        wait_while([&] { return (word = exchange_.centre()[field]) == 0; });
        value = __uint_as_float(static_cast<unsigned>(word));
      }
      if (lane_index() < 4) shared_.centre[field] = value;
    }
    __syncthreads();
    return {{shared_.centre[0], shared_.centre[1], shared_.centre[2]}, shared_.centre[3]};
  }

  /// Adds up the warps' sums in a fixed order, and gives every warp the total.
  __device__ __forceinline__ LaneLinearisation sum(LaneLinearisation of_warp) {
    shared_.sums[0][warp_in_block()][lane_index()] = of_warp.mine;
    __syncthreads();
    if (blocks_ == 1) {
      const float total = sum_rows(shared_.sums[0]);
      __syncthreads();
      return {total};
    }
    volatile unsigned* partial_sums = exchange_.partial_sums(round_ & 1, blocks_) + lane_index();
    const unsigned tag = ~round_ >> 1 & 1;
    ++round_;
    if (warp_in_block() == 0) post(shared_.sums[0], partial_sums, tag);
    shared_.sums[1][warp_in_block()][lane_index()] = read_share_of(partial_sums, tag);
    __syncthreads();
    return {sum_rows(shared_.sums[1])};
  }

  /// The last two sums. They have tables of their own, and so share one meeting. Only the first
  /// block waits for it, and gets the totals.
  __device__ __forceinline__ void finish(float& first, float& second) {
    __syncthreads();
    shared_.sums[0][warp_in_block()][lane_index()] = first;
    shared_.sums[1][warp_in_block()][lane_index()] = second;
    __syncthreads();
    if (blocks_ > 1) {
      const auto table = [&](int which) {
        return exchange_.partial_sums(2 + which, blocks_) + lane_index();
      };
      for (int which = warp_in_block(); which < 2; which += warps_in_block()) {
        post(shared_.sums[which], table(which), 1);
      }
      if (rank_ != 0) return;
      __syncthreads();
#pragma unroll 1
      for (int which = 0; which < 2; ++which) {
        shared_.sums[which][warp_in_block()][lane_index()] = read_share_of(table(which), 1);
      }
      __syncthreads();
    }
    first = sum_rows(shared_.sums[0]);
    second = sum_rows(shared_.sums[1]);
  }

 private:
  static constexpr int kLoadsInFlight = 16;
  static constexpr unsigned long long kPosted = 1ULL << 32;

  /// No input makes a block stay away. Should one do so all the same, the kernel fails after about
  /// a minute, and does not hold the GPU for ever.
  template <class IsStale>
  __device__ __forceinline__ static void wait_while(IsStale is_stale) {
    constexpr unsigned kMaxLooks = 1U << 27;
    for (unsigned looks = 0; __any_sync(kAllLanes, is_stale()); ++looks) {
      if (looks == kMaxLooks) __trap();
    }
  }

  __device__ __forceinline__ static float sum_rows(const float (*rows)[kSumCount]) {
    float sum = 0;
#pragma unroll 4
    for (int row = 0; row < warps_in_block(); ++row) sum += rows[row][lane_index()];
    return sum;
  }

  __device__ __forceinline__ void post(const float (*rows)[kSumCount],
                                       volatile unsigned* partial_sums, unsigned tag) const {
    partial_sums[rank_ * kSumCount] = (__float_as_uint(sum_rows(rows)) & ~1U) | tag;
  }

  /// The warps of a block divide the table's rows between them.
  __device__ __forceinline__ float read_share_of(const volatile unsigned* partial_sums,
                                                 unsigned tag) const {
    float sum = 0;
    for (int first = warp_in_block(); first < blocks_; first += kLoadsInFlight * warps_in_block()) {
      unsigned words[kLoadsInFlight];
      wait_while([&] {
#pragma unroll
        for (int i = 0; i < kLoadsInFlight; ++i) {
          const int row = first + i * warps_in_block();
          words[i] = row < blocks_ ? partial_sums[row * kSumCount] : tag;
        }
        unsigned stale = 0;
#pragma unroll
        for (const unsigned word : words) stale |= word ^ tag;
        return (stale & 1) != 0;
      });
#pragma unroll
      for (const unsigned word : words) sum += __uint_as_float(word & ~1U);
    }
    return sum;
  }

  Shared& shared_;
  Exchange exchange_;
  int blocks_;
  int rank_;
  unsigned round_ = 0;
};

}  // namespace voxpix::ndt::detail
