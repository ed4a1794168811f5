#include "cuda/launch.hpp"
#include "cuda/lcm/engine.hpp"
#include "cuda/ptx.cuh"
#include "cuda/warp.cuh"
#include "engines.hpp"
#include "lcm/cfar_tiles.hpp"
#include "lcm/formulas.hpp"

// In each grid, the last dimension that it has is the frame.
namespace voxpix::lcm::detail::cfar {
namespace {

using voxpix::detail::divide_up;

constexpr int kDefaultBlock = 256;
constexpr int kMinBlock = 64;
constexpr int kMaxBlock = 512;
constexpr int kRepairedRows = 8;  // by one thread, which takes a cell's width

template <class T, int kCount>
struct alignas(kCount * sizeof(T) < 16 ? kCount * sizeof(T) : 16) Aligned {
  T values[kCount];
};

/// A cell's width of one row, with a pixel on each side.
template <class Pixel>
struct Line {
  __device__ __forceinline__ Three<Level<Pixel>> about(int i) const {
    return {levels[i], levels[i + 1], levels[i + 2]};
  }

  Level<Pixel> levels[kCellPixels + 2];
};

/// It loads single pixels, so any address will do.
template <class Pixel>
__device__ __forceinline__ Line<Pixel> load_line(const ImageView<const Pixel>& frame, int left,
                                                 int y) {
  const Pixel* row = frame.row(neighbour_row(y, frame.height));
  Line<Pixel> line;
  VOXPIX_UNROLL
  for (int i = 0; i < kCellPixels + 2; ++i) {
    line.levels[i] =
        level_of(__ldg(row + static_cast<unsigned>(min(max(left + i - 1, 0), frame.width - 1))));
  }
  return line;
}

/// Writes the repaired pixels and the blocks. An odd last pixel is its block's twice.
template <class Pixel>
__global__ void __launch_bounds__(kMaxBlock)
    cfar_repair(ImageView<const Pixel> frames, Planes planes) {
  device::take_turn_in_chain();
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const int frame = blockIdx.y;
  const int left = index % planes.cells_across() * kCellPixels;
  const int top = index / planes.cells_across() * kRepairedRows;
  if (top >= planes.height) return;
  const auto image = frames.frame(frame);
  Line<Pixel> above = load_line(image, left, top - 1), level = load_line(image, left, top);
  Level<Pixel> upper_pairs[kCellBlocks] = {};
  VOXPIX_UNROLL
  for (int row = 0; row < kRepairedRows; ++row) {
    const int y = top + row;
    const Line<Pixel> below = load_line(image, left, y + 1);
    Level<Pixel> levels[kCellPixels];
    Aligned<Pixel, kCellPixels> pixels;
    VOXPIX_UNROLL
    for (int i = 0; i < kCellPixels; ++i) {
      levels[i] = repaired(level.levels[i + 1], above.about(i), below.about(i));
      if (i % 2 == 1 && left + i >= planes.width) levels[i] = levels[i - 1];
      pixels.values[i] = levels[i];
    }
    Aligned<float, kCellBlocks> blocks;
    VOXPIX_UNROLL
    for (int i = 0; i < kCellBlocks; ++i) {
      const Level<Pixel> pair = levels[2 * i] + levels[2 * i + 1];
      if (row % 2 == 0) upper_pairs[i] = pair;
      blocks.values[i] = upper_pairs[i] + pair;
    }
    if (y < planes.height) {
      *reinterpret_cast<decltype(pixels)*>(planes.pixel_row<Pixel>(frame, y) + left) = pixels;
    }
    if (row % 2 == 1 ? y < planes.height : y == planes.height - 1) {
      *reinterpret_cast<decltype(blocks)*>(planes.blocks + planes.block_row(frame, y / 2) +
                                           left / 2) = blocks;
    }
    above = level;
    level = below;
  }
}

struct BlockOfThreads {
  template <int kWidth, int kHeight, class Work>
  __device__ __forceinline__ void for_each_up_to(int columns, int rows, const Work& work) const {
#pragma unroll 2
    for (unsigned at = threadIdx.x; at < kWidth * kHeight; at += blockDim.x) {
      const int x = at % kWidth, y = at / kWidth;
      if (x < columns && y < rows) work(x, y);
    }
    __syncthreads();
  }

  template <int kWidth, int kHeight, class Work>
  __device__ __forceinline__ void for_each(const Work& work) const {
    for_each_up_to<kWidth, kHeight>(kWidth, kHeight, work);
  }
};

template <class Tile>
__global__ void __launch_bounds__(kMaxBlock) cfar_tiles(Planes planes) {
  __shared__ Tile tile;
  device::take_turn_in_chain();
  tile.run(BlockOfThreads(), planes, blockIdx.z, blockIdx.x * Tile::kWidth,
           blockIdx.y * Tile::kHeight);
}

/// One block a frame, with a warp to each row of cells.
__global__ void __launch_bounds__(kMaxBlock) cfar_floor(Planes planes) {
  device::take_turn_in_chain();
  const int frame = blockIdx.x;
  for (int y = warp_in_block(); y < planes.cells_down(); y += warps_in_block()) {
    RowSums row{};
    for (int x = lane_index(); x < planes.cells_across(); x += kWarpSize)
      add_cell(row, planes, frame, x, y);
    row = {warp_sum(row.sum), warp_sum(row.busy_blocks)};
    if (lane_index() == 0) planes.rows[std::size_t{1} * frame * planes.cells_down() + y] = row;
  }
  __syncthreads();
  if (threadIdx.x == 0) planes.floors[frame] = floor_of(planes, frame);
}

/// A thread takes a cell, whose rows are a byte each of the bit array.
template <class Pixel>
__global__ void __launch_bounds__(kMaxBlock) cfar_mark(Planes planes, float k, Marks marks) {
  device::take_turn_in_chain();
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const int frame = blockIdx.y;
  const int column = index % (4 * marks.bits.width), left = column * kCellPixels;
  const int top = index / (4 * marks.bits.width) * kCellPixels;
  if (index == 0) marks.thresholds[frame] = k;
  if (top >= planes.height) return;
  const int nearest = min(column, planes.cells_across() - 1);
  const float clutter = planes.clutter[planes.cell_row(frame, top / kCellPixels) + nearest];
  unsigned candidates = 0;  // a bit for each row
  VOXPIX_UNROLL
  for (int row = 0; row < kCellPixels; ++row) {
    const int y = min(top + row, planes.height - 1);
    const auto pixels = reinterpret_cast<const Aligned<Pixel, kCellPixels>*>(
        planes.pixel_row<Pixel>(frame, y))[nearest];
    const auto background = reinterpret_cast<const Aligned<float, kCellBlocks>*>(
        planes.background + planes.block_row(frame, y / 2))[nearest];
    VOXPIX_UNROLL
    for (int i = 0; i < kCellBlocks; ++i) {
      const float brighter = larger<Level<Pixel>>(pixels.values[2 * i], pixels.values[2 * i + 1]);
      if (may_exceed(contrast(brighter, background.values[i]), clutter, k)) candidates |= 1U << row;
    }
  }
  for (int y = top; y < min(top + kCellPixels, planes.height); ++y, candidates >>= 1) {
    unsigned byte = 0;
    for (int x = left; (candidates & 1) != 0 && x < min(left + kCellPixels, planes.width); ++x) {
      if (planes.at(frame, y, x) > k) byte |= 1U << (x - left);
    }
    reinterpret_cast<std::uint8_t*>(marks.bits.row(y, frame))[column] = byte;
  }
}

class CfarEngine final : public CudaEngine<Planes> {
 public:
  CfarEngine(const Parameters& parameters, const Execution& execution)
      : CudaEngine(execution),
        k_(static_cast<float>(k_of(parameters))),
        block_(std::min(execution.block, kMaxBlock)) {}

  std::size_t shared_bytes() const override { return sizeof(SurroundTile); }

 private:
  void launch(const Frames& any, const Marks& marks) override {
    std::visit([&](auto frames) { launch_stages(frames, marks); }, any);
  }

  void reserve_stages(const Size& size) override {
    reserve_planes(size, sizeof(float));
    if (size.memory == Memory::host) frames_.reserve<float>(size);
  }

  void reserve_planes(const Size& size, int pixel_size) {
    map_ = {size.width, size.height, pixel_size};
    place(map_, size.frames, memory_.reserve(place(map_, size.frames, nullptr)));
  }

  template <class Pixel>
  void launch_stages(ImageView<const Pixel> given, const Marks& marks) {
    const auto frames = frames_.on_device(given);
    const bool early = queue_.starts_early();
    reserve_planes(voxpix::detail::size_of(frames), sizeof(Pixel));
    const auto threads = [&](int count) {
      const int block = block_for(1.0 * count * frames.frames / kDefaultBlock, kMinBlock);
      return device::Launch(dim3(divide_up(count, block), frames.frames), block, queue_.stream());
    };
    threads(map_.cells_across() * divide_up(frames.height, kRepairedRows))
        .early_if(early && given.memory == Memory::host)
        .run("cfar_repair", cfar_repair<Pixel>, frames, map_);
    launch_tiles<SurroundTile>(map_.blocks_across(), map_.blocks_down(), frames.frames);
    device::Launch(frames.frames, kMaxBlock, queue_.stream())
        .early_if(early)
        .run("cfar_floor", cfar_floor, map_);
    launch_tiles<ClutterTile>(map_.cells_across(), map_.cells_down(), frames.frames);
    threads(4 * marks.bits.width * map_.cells_down())
        .early_if(early)
        .run("cfar_mark", cfar_mark<Pixel>, map_, k_, marks);
  }

  template <class Tile>
  void launch_tiles(int width, int height, int frames) {
    const dim3 grid(divide_up(width, Tile::kWidth), divide_up(height, Tile::kHeight), frames);
    device::Launch(grid, block_for(1.0 * grid.x * grid.y * grid.z, kMaxBlock), queue_.stream())
        .early_if(queue_.starts_early())
        .run("cfar_tiles", cfar_tiles<Tile>, map_);
  }

  /// A small frame leaves multiprocessors idle. Then each tile gets more threads, and the other
  /// kernels spread theirs over more blocks.
  int block_for(double default_blocks, int if_few) const {
    if (block_ > 0) return block_;
    return default_blocks < queue_.multiprocessors() ? if_few : kDefaultBlock;
  }

  float k_;
  int block_;
  device::Scratch<std::byte> memory_{queue_};
};

}  // namespace
}  // namespace voxpix::lcm::detail::cfar

namespace voxpix::lcm::detail {

std::unique_ptr<Engine> make_cuda_cfar(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<cfar::CfarEngine>(parameters, execution);
}

}  // namespace voxpix::lcm::detail
