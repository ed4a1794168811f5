#include <algorithm>

#include "cuda/edge/word_bits.cuh"
#include "cuda/launch.hpp"
#include "cuda/ptx.cuh"
#include "cuda/warp.cuh"

// Each warp floods one tile, a word to a lane. Whoever turns a pixel into an edge also answers for
// its weak neighbours, and follows them into the next tile. Bits are only ever set, so a warp that
// misses another's work merely repeats it, and none has to wait.
namespace voxpix::edge::detail {
namespace {

using voxpix::detail::divide_up;

constexpr int kTileHeight = kWarpSize - 2;  // the outer lanes hold the rows above and below
constexpr unsigned kInnerLanes = 0x7ffffffe;
constexpr int kEffortOfVisit = 8;  // in steps of the flood

struct Tile {
  int column;
  int band;
};

/// The tiles that a warp has yet to visit, one to a lane.
class TileStack {
 public:
  __device__ bool empty() const { return size_ == 0; }

  /// Returns false if there is no room.
  __device__ bool push(Tile tile) {
    const bool is_mine = mine_.column == tile.column && mine_.band == tile.band;
    if (__any_sync(kAllLanes, is_mine && lane_index() < size_)) return true;
    if (lane_index() == size_) mine_ = tile;
    return ++size_ <= kWarpSize;
  }

  __device__ Tile pop() {
    --size_;
    return {__shfl_sync(kAllLanes, mine_.column, size_), __shfl_sync(kAllLanes, mine_.band, size_)};
  }

 private:
  Tile mine_{};
  int size_ = 0;
};

__device__ Bits with_rows_around(Bits bits) {
  return bits | from_previous_lane(bits) | from_next_lane(bits);
}

/// The runs of `weak` that hold a seed. Adding a seed carries through its run, to the top.
__device__ Bits fill_runs(Bits seeds, Bits weak) {
  const auto carry = [](Bits from, Bits through) { return through & ~(through + from); };
  return seeds | carry(seeds, weak) | __brevll(carry(__brevll(seeds), __brevll(weak)));
}

/// The pixels of `weak` that are connected to `seeds`, as far as the effort goes. Filling runs and
/// voting take longer than a step to the next row, so several steps share them.
__device__ Bits flood(Bits seeds, Bits weak, int& effort) {
  constexpr int kSteps = 3;
  Bits gained = 0;
  do {
    VOXPIX_UNROLL
    for (int step = 1; step < kSteps; ++step) seeds = with_rows_around(widen(seeds)) & weak;
    gained |= fill_runs(seeds, weak);
    seeds = with_rows_around(widen(gained)) & weak & ~gained;
  } while (__any_sync(kAllLanes, seeds != 0) && --effort >= 0);
  return gained;
}

/// Bit 3 (dx + 1) + (dy + 1) is set if the tile at (dx, dy) has a weak pixel next to `gained`.
__device__ unsigned tiles_reached(Bits gained, const WordRow& words) {
  const auto by_band = [](Bits contacts) {
    const unsigned lanes = __ballot_sync(kAllLanes, contacts != 0);
    return (lanes & 1) | ((lanes & kInnerLanes) != 0) << 1 | lanes >> 31 << 2;
  };
  const Bits near = with_rows_around(gained);
  return by_band(near << 63 & weak_bits(words.left)) |
         by_band(widen(near) & weak_bits(words.centre) & ~gained) << 3 |
         by_band(near >> 63 & weak_bits(words.right)) << 6;
}

/// Floods a tile, and returns the tiles that this reaches.
__device__ unsigned visit(const Hysteresis& hysteresis, Tile tile, int frame, int& effort) {
  const int y = tile.band * kTileHeight + lane_index() - 1;
  const WordRow words(hysteresis, tile.column, y, frame);
  const Bits weak = kInnerLanes >> lane_index() & 1 ? weak_bits(words.centre) : 0;
  const Bits seeds = with_rows_around(words.near_edges()) & weak;
  effort -= kEffortOfVisit;
  if (!__any_sync(kAllLanes, seeds != 0)) return 0;

  const Bits gained = flood(seeds, weak, effort);
  if (gained != 0)
    atomicOr(&hysteresis.words[hysteresis.index(tile.column, y, frame)].edges, gained);
  __syncwarp();  // the next visit reads these rows from other lanes
  return tiles_reached(gained, words);
}

__global__ void edge_flood(Hysteresis hysteresis, int frames, unsigned bands, int effort) {
  device::let_next_kernel_start();
  const unsigned first = warp_in_grid();
  const int frame = first / bands / hysteresis.columns;
  TileStack stack;
  stack.push(
      {static_cast<int>(first / bands % hysteresis.columns), static_cast<int>(first % bands)});
  device::wait_for_previous_kernel();
  if (frame >= frames) return;

  while (!stack.empty() && effort >= 0) {
    const Tile tile = stack.pop();
    for (unsigned next = visit(hysteresis, tile, frame, effort); next != 0; next &= next - 1) {
      const int bit = __ffs(next) - 1;
      if (!stack.push({tile.column + bit / 3 - 1, tile.band + bit % 3 - 1})) effort = -1;
    }
  }
  if (effort < 0) *hysteresis.unfinished = 1;
}

}  // namespace

void flood_edges(const Hysteresis& hysteresis, int frames, const KernelSettings& settings) {
  constexpr int kBlock = 128;
  const unsigned bands = divide_up(hysteresis.height, kTileHeight);
  const int tiles = bands * hysteresis.columns * frames;
  // It takes about as long as the union-find that it may save, whose time grows with the image.
  const int effort = std::clamp(tiles / 8, 128, 2048);
  device::Launch(divide_up(tiles, kBlock / kWarpSize), kBlock, settings.stream)
      .early_if(settings.early)
      .run("edge_flood", edge_flood, hysteresis, frames, bands, effort);
}

}  // namespace voxpix::edge::detail
