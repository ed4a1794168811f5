#include "cuda/lcm/targets.hpp"

#include "cuda/launch.hpp"
#include "cuda/lcm/banded_map.hpp"
#include "cuda/ptx.cuh"
#include "cuda/warp.cuh"
#include "lcm/cfar.hpp"
#include "lcm/grouping.hpp"

namespace voxpix::lcm::detail {
namespace {

using voxpix::detail::divide_up;

constexpr int kGroupBlock = 512;

/// Gives things their places in a list, in the order of the block's threads.
class Places {
 public:
  /// The first of this thread's `count` places. The whole block calls it.
  __device__ int take(int count) {
    __shared__ int of_warp[kGroupBlock / kWarpSize];
    int through_mine = count;
    VOXPIX_UNROLL
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      const int earlier = __shfl_up_sync(kAllLanes, through_mine, distance);
      if (lane_index() >= distance) through_mine += earlier;
    }
    if (lane_index() == kWarpSize - 1) of_warp[warp_in_block()] = through_mine;
    __syncthreads();
    int first = taken_ + through_mine - count;
    VOXPIX_UNROLL
    for (int warp = 0; warp < kGroupBlock / kWarpSize; ++warp) {
      if (warp < warp_in_block()) first += of_warp[warp];
      taken_ += of_warp[warp];
    }
    __syncthreads();
    return first;
  }

  __device__ int taken() const { return taken_; }

 private:
  int taken_ = 0;
};

/// One frame's spans, in the order of rows and columns.
struct Spans {
  __device__ static unsigned key(int y, int x) { return static_cast<unsigned>(y) << 16 | x; }
  __device__ int y(int span) const { return starts[span] >> 16; }
  __device__ Span at(int span, float peak = 0) const {
    return {static_cast<int>(blockIdx.x), y(span), static_cast<int>(starts[span] & 0xffff),
            ends[span], peak};
  }

  unsigned starts[kMaxGroupedSpans];  // as keys
  std::uint16_t ends[kMaxGroupedSpans];
  float peaks[kMaxGroupedSpans];
  std::uint16_t labels[2][kMaxGroupedSpans];  // an earlier span of its group, or itself
};

__device__ int count_spans(const std::uint32_t* words, int count) {
  int spans = 0, index = 0;
  unsigned before = 0;
  const auto add = [&](unsigned word) {
    spans += __popc(word & ~(word << 1 | before >> 31));
    before = word;
  };
#pragma unroll 5
  for (; index + 4 <= count; index += 4) {
    const uint4 quad = *reinterpret_cast<const uint4*>(words + index);
    add(quad.x);
    add(quad.y);
    add(quad.z);
    add(quad.w);
  }
  for (; index < count; ++index) add(words[index]);
  return spans;
}

/// Lists the spans of a row from `span` up to `end`.
__device__ void list_spans(const std::uint32_t* words, int count, int y, int span, int end,
                           Spans& spans) {
  unsigned inside = 0;
  for (int index = 0; span < end; ++index) {
    const unsigned word = index < count ? words[index] : 0;
    for (unsigned changes = word ^ (word << 1 | inside); changes != 0; changes &= changes - 1) {
      const int x = 32 * index + __ffs(changes) - 1;
      if (inside != 0) {
        spans.ends[span++] = x;
      } else {
        spans.starts[span] = Spans::key(y, x);
      }
      inside ^= 1;
    }
  }
}

/// A thread takes a row. Returns how many there are, or more than fit.
__device__ int find_spans(const ImageView<const std::uint32_t>& bits, Spans& spans) {
  Places places;
  for (int top = 0; top < bits.height && places.taken() <= kMaxGroupedSpans; top += kGroupBlock) {
    const int y = top + threadIdx.x;
    const std::uint32_t* words = bits.row(min(y, bits.height - 1), blockIdx.x);
    const int count = y < bits.height ? count_spans(words, bits.width) : 0;
    const int first = places.take(count);
    if (places.taken() <= kMaxGroupedSpans)
      list_spans(words, bits.width, y, first, first + count, spans);
  }
  __syncthreads();
  return places.taken();
}

/// The first span that does not end before (x, y), counting the corner.
__device__ int first_from(const Spans& spans, int count, int y, int x) {
  int first = 0;
  while (first < count) {
    const int middle = (first + count) / 2;
    if (Spans::key(spans.y(middle), spans.ends[middle]) < Spans::key(y, x)) {
      first = middle + 1;
    } else {
      count = middle;
    }
  }
  return first;
}

/// Gives each span its group's first as its label. In each round it takes the least label of those
/// that touch it, and then that span's own, which doubles the reach. Returns false if some group
/// winds too much for that.
__device__ bool label_groups(Spans& spans, int count) {
  constexpr int kMaxRounds = 96;
  constexpr int kTurns = kMaxGroupedSpans / kGroupBlock;
  int above[kTurns] = {}, below[kTurns] = {};
  const auto for_each_of_mine = [&](const auto& work) {
    VOXPIX_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      if (const int span = turn * kGroupBlock + threadIdx.x; span < count)
        work(turn, span, spans.at(span));
    }
  };
  for_each_of_mine([&](int turn, int, const Span& mine) {
    above[turn] = mine.y > 0 ? first_from(spans, count, mine.y - 1, mine.begin) : count;
    below[turn] = first_from(spans, count, mine.y + 1, mine.begin);
  });
  for (int round = 0; round < kMaxRounds; ++round) {
    bool changed = false;
    for_each_of_mine([&](int turn, int span, const Span& mine) {
      int label = spans.labels[0][span];
      const auto look = [&](int other, int y) {
        for (; other < count && spans.starts[other] <= Spans::key(y, mine.end); ++other) {
          label = min(label, int{spans.labels[0][other]});
        }
      };
      look(above[turn], mine.y - 1);
      look(below[turn], mine.y + 1);
      changed |= label != spans.labels[0][span];
      spans.labels[1][span] = label;
    });
    if (__syncthreads_or(changed) == 0) return true;
    for_each_of_mine([&](int, int span, const Span&) {
      spans.labels[0][span] = spans.labels[1][spans.labels[1][span]];
    });
    __syncthreads();
  }
  return false;
}

/// A group's root is its first span, and the others follow before a row that has none of them.
__device__ Target target_from(Spans& spans, int root, int count) {
  Target target = start_target(spans.at(root, spans.peaks[root]));
  for (int span = root; span < count && spans.y(span) <= target.top + target.height; ++span) {
    if (spans.labels[0][span] == root) extend(target, spans.at(span, spans.peaks[span]));
  }
  finish_target(target);
  return target;
}

/// The block's last store, for which the host watches.
__device__ void report(const TargetLists& lists, int count) {
  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence_system();
  lists.counts[blockIdx.x] = count;
}

/// One block a frame.
template <class Map>
__global__ void __launch_bounds__(kGroupBlock)
    group_kernel(Map map, ImageView<const std::uint32_t> bits, TargetLists lists) {
  __shared__ Spans spans;
  device::wait_for_previous_kernel();
  const int count = find_spans(bits, spans);
  if (count > kMaxGroupedSpans) return report(lists, TargetLists::kOverflow);
  for (int span = threadIdx.x; span < count; span += kGroupBlock) {
    spans.labels[0][span] = span;
    spans.peaks[span] = peak_of(map, spans.at(span));
  }
  __syncthreads();
  if (!label_groups(spans, count)) return report(lists, TargetLists::kOverflow);

  Target* targets = lists.targets + std::size_t{blockIdx.x} * lists.capacity;
  Places places;
  for (int first = 0; first < count; first += kGroupBlock) {
    const int span = first + threadIdx.x;
    const bool is_root = span < count && spans.labels[0][span] == span;
    const int place = places.take(is_root ? 1 : 0);
    if (is_root && place < lists.capacity) targets[place] = target_from(spans, span, count);
  }
  report(lists, places.taken() <= lists.capacity ? places.taken() : TargetLists::kOverflow);
}

/// One thread a span.
template <class Map>
__global__ void peaks_kernel(Map map, Span* spans, std::size_t count) {
  const std::size_t index = thread_index();
  if (index < count) spans[index].peak = peak_of(map, Span(spans[index]));
}

/// One thread a pixel.
template <class Map>
__global__ void copy_kernel(Map map, ImageView<float> rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < rows.width && y < rows.height) rows.row(y, blockIdx.z)[x] = map.at(blockIdx.z, y, x);
}

}  // namespace

template <class Map>
void MapKernels<Map>::group(const Map& map, ImageView<const std::uint32_t> bits, TargetLists lists,
                            const device::Queue& queue) {
  device::Launch(bits.frames, kGroupBlock, queue.stream())
      .early_if(queue.starts_early())
      .run("group_kernel", group_kernel<Map>, map, bits, lists);
}

template <class Map>
void MapKernels<Map>::measure_peaks(const Map& map, Span* spans, std::size_t count, Stream stream) {
  constexpr std::size_t kBlock = 128;
  device::Launch(divide_up(count, kBlock), kBlock, stream)
      .run("peaks_kernel", peaks_kernel<Map>, map, spans, count);
}

template <class Map>
void MapKernels<Map>::copy(const Map& map, ImageView<float> rows, Stream stream) {
  const dim3 grid(divide_up(rows.width, 32), divide_up(rows.height, 8), rows.frames);
  device::Launch(grid, dim3(32, 8), stream).run("copy_kernel", copy_kernel<Map>, map, rows);
}

template struct MapKernels<BandedMap>;
template struct MapKernels<cfar::Planes>;

}  // namespace voxpix::lcm::detail
