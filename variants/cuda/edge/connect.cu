#include <cooperative_groups.h>

#include "cuda/edge/expand.cuh"
#include "cuda/launch.hpp"
#include "cuda/ptx.cuh"
#include "cuda/union_find.cuh"

// Finishes hysteresis in three passes, however long and winding the weak edges are. The nodes of
// the union-find are the runs of weak pixels in each word, and its sink is the edges.
namespace voxpix::edge::detail {
namespace {

using device::UnionFind;

constexpr int kBlock = 1024;

__device__ Bits mask_of(int slice) { return ((Bits{1} << kSliceWidth) - 1) << slice * kSliceWidth; }

/// A thread's share of a word. Several share one, so that a word of many runs is not a long wait.
struct Slice {
  int column;
  int y;
  int frame;
  int word;
  Bits weak;  // of the whole word
  Bits mine;
};

template <class Work>
__device__ void for_each_weak_slice(const Hysteresis& hysteresis, int words, Work work) {
  for (int at = blockIdx.x * kBlock + threadIdx.x; at < words * kSlices; at += gridDim.x * kBlock) {
    const int word = at / kSlices;
    const Bits weak = weak_bits(hysteresis.words[word]);
    const Bits mine = weak & mask_of(at % kSlices);
    if (mine == 0) continue;
    const int column = word / hysteresis.height;
    work(Slice{column % hysteresis.columns, word % hysteresis.height, column / hysteresis.columns,
               word, weak, mine});
  }
}

template <class Work>
__device__ void for_each_run(Bits bits, Work work) {
  while (bits != 0) {
    const Bits run = bits & ~(bits + (bits & -bits));
    work(run);
    bits ^= run;
  }
}

/// The node of the run of `weak` that `part` lies in: runs are counted from 1 by their first bits.
__device__ unsigned node_of(int word, Bits weak, Bits part) {
  return word * kMaxRunsInWord + __popcll(weak & ~(weak << 1) & (part ^ (part - 1)));
}

/// Joins each run to the edges around it, and to the weak runs above it and to its left.
__device__ void join_neighbours(const Hysteresis& hysteresis, const Slice& slice) {
  const UnionFind sets{hysteresis.parents};
  const WordRow above(hysteresis, slice.column, slice.y - 1, slice.frame);
  const WordRow level(hysteresis, slice.column, slice.y, slice.frame);
  const WordRow below(hysteresis, slice.column, slice.y + 1, slice.frame);
  const Bits near_edges = above.near_edges() | level.near_edges() | below.near_edges();
  const int next_column = hysteresis.height;

  for_each_run(slice.mine, [&](Bits run) {
    const unsigned node = node_of(slice.word, slice.weak, run);
    const auto join = [&](const EdgeWord& other, int offset, Bits touched) {
      const Bits weak = weak_bits(other);
      for_each_run(weak & touched,
                   [&](Bits part) { sets.join(node, node_of(slice.word + offset, weak, part)); });
    };
    if (run & near_edges) sets.join(node, UnionFind::kSink);
    join(above.centre, -1, widen(run));
    join(above.left, -next_column - 1, run << 63);
    join(above.right, next_column - 1, run >> 63);
    join(level.left, -next_column, run << 63);
  });
}

/// With the whole grid, which then waits for it.
__device__ void connect(const Hysteresis& hysteresis, int words) {
  const UnionFind sets{hysteresis.parents};

  for_each_weak_slice(hysteresis, words, [&](const Slice& slice) {
    for_each_run(slice.mine, [&](Bits run) {
      const unsigned node = node_of(slice.word, slice.weak, run);
      sets.parents[node] = node;
    });
  });
  cooperative_groups::this_grid().sync();

  for_each_weak_slice(hysteresis, words,
                      [&](const Slice& slice) { join_neighbours(hysteresis, slice); });
  cooperative_groups::this_grid().sync();
}

/// The weak pixels of a word's slice that `connect` has joined to the edges.
__device__ unsigned connected_bits(const Hysteresis& hysteresis, int word, int slice) {
  const UnionFind sets{hysteresis.parents};
  const Bits weak = weak_bits(hysteresis.words[word]);
  Bits gained = 0;
  for_each_run(weak & mask_of(slice), [&](Bits run) {
    if (sets.root(node_of(word, weak, run)) == UnionFind::kSink) gained |= run;
  });
  return gained >> slice * kSliceWidth;
}

template <bool kAligned>
__global__ void __launch_bounds__(kBlock)
    edge_finish(ImageView<std::uint8_t> edges, Hysteresis hysteresis) {
  device::wait_for_previous_kernel();
  if (*hysteresis.unfinished == 0) {
    expand_edges<kAligned>(edges, hysteresis, [](int, int) { return 0U; });
    return;
  }
  connect(hysteresis, hysteresis.columns * hysteresis.height * edges.frames);
  expand_edges<kAligned>(edges, hysteresis, [&](int word, int slice) {
    return connected_bits(hysteresis, word, slice);
  });
}

}  // namespace

void finish_edges(ImageView<std::uint8_t> edges, const Hysteresis& hysteresis,
                  const KernelSettings& settings) {
  const auto address = reinterpret_cast<std::uintptr_t>(edges.data);
  const bool aligned = (address | edges.pitch | edges.frame_stride) % kSliceWidth == 0;
  device::Launch(settings.multiprocessors, kBlock, settings.stream)
      .cooperative()
      .early_if(settings.early)
      .run("edge_finish", aligned ? edge_finish<true> : edge_finish<false>, edges, hysteresis);
}

}  // namespace voxpix::edge::detail
