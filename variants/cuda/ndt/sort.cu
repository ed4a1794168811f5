#include "cuda/ndt/sort.hpp"

#include "cuda/launch.hpp"

namespace voxpix::ndt::detail {
namespace {

constexpr int kIndexBits = 11;
constexpr unsigned kChunk = 1 << kIndexBits;  // the points that are sorted among themselves
constexpr unsigned kBlock = 256;

/// Moves bit i of the lowest seven to bit 3i.
__device__ unsigned spread(unsigned bits) {
  bits = (bits & 0x7f) * 0x101 & 0x700f;
  bits = bits * 0x11 & 0x430c3;
  return bits * 0x5 & 0x49249;
}

/// The cell's place on a Z-order curve that repeats every 128 cells.
__device__ unsigned morton_code(const Float3& point, const Level& level) {
  const Vector3<int> cell = cell_from_key(key_of(cell_of(point, level)));
  return spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2;
}

/// A thread counts the keys of its chunk that are below its own. The grid's y is 1 for the coarse
/// sample.
__global__ void __launch_bounds__(kBlock) rank_points(Cloud cloud, Level level, Float3* sorted) {
  __shared__ uint4 quads[kChunk / 4];
  auto* keys = reinterpret_cast<unsigned*>(quads);
  const PointView source = cloud.counted();
  const Sample sample(source.size, blockIdx.y == 1);
  const unsigned index = blockIdx.x * kBlock + threadIdx.x;
  const unsigned first = index / kChunk * kChunk;
  if (blockIdx.x * kBlock >= sample.size) return;
#pragma unroll
  for (unsigned turn = 0; turn < kChunk / kBlock; ++turn) {
    const unsigned at = turn * kBlock + threadIdx.x;
    const Float3 point = load_point(source[sample[min(first + at, sample.size - 1)]]);
    keys[at] = first + at < sample.size ? morton_code(point, level) << kIndexBits | at : ~0U;
  }
  __syncthreads();
  if (index >= sample.size) return;
  const unsigned mine = keys[index - first];
  unsigned rank = 0;
#pragma unroll 8
  for (const uint4& quad : quads) {
    rank += (quad.x < mine) + (quad.y < mine) + (quad.z < mine) + (quad.w < mine);
  }
  sorted[blockIdx.y * source.size + first + rank] = load_point(source[sample[index]]);
}

}  // namespace

void sort_by_cell(const Cloud& source, const Level& level, Float3* sorted, Stream stream) {
  device::Launch(dim3(voxpix::detail::divide_up<std::size_t>(source.points.size, kBlock), 2),
                 kBlock, stream)
      .run("ndt rank_points", rank_points, source, level, sorted);
}

}  // namespace voxpix::ndt::detail
