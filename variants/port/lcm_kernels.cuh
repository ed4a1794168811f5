#pragma once

#include <cuda_runtime.h>

#include <cfloat>

#include "lcm/engine.hpp"
#include "lcm/formulas.hpp"

// One thread a pixel unless stated. The grid's z is the frame.
namespace voxpix::lcm::detail::plain {

constexpr int kMaxBlock = 1024;

struct Cell {
  int sum;
  int maximum;
};

__device__ inline int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

/// `cells` extends one cell beyond the frame on every side.
template <class Pixel>
__global__ void cells_kernel(ImageView<const Pixel> frames, int size, ImageView<Cell> cells) {
  const int x = thread_x();
  const int y = thread_y();
  if (x >= cells.width || y >= cells.height) return;
  Cell cell{};
  for (int dy = -size / 2; dy <= size / 2; ++dy) {
    const Pixel* row = frames.row(min(max(y - size + dy, 0), frames.height - 1), blockIdx.z);
    for (int dx = -size / 2; dx <= size / 2; ++dx) {
      const int pixel = row[min(max(x - size + dx, 0), frames.width - 1)];
      cell = {cell.sum + pixel, max(cell.maximum, pixel)};
    }
  }
  cells.row(y, blockIdx.z)[x] = cell;
}

__global__ void contrast_kernel(ImageView<const Cell> cells, int size, Method method, bool first,
                                ImageView<float> map) {
  const int x = thread_x();
  const int y = thread_y();
  if (x >= map.width || y >= map.height) return;
  const auto cell = [&](int index) {
    return cells.row(y + index / 3 * size, blockIdx.z)[x + index % 3 * size];
  };
  float contrast = FLT_MAX;
  if (method == Method::lcm) {
    int outer = 1;
    for (int index = 0; index < 4; ++index) {
      outer = max(outer, max(cell(index).sum, cell(8 - index).sum));
    }
    const auto root = static_cast<float>(cell(4).maximum * size);
    contrast = root * root / static_cast<float>(outer);
  } else {
    for (int index = 0; index < 4; ++index) {
      contrast = fminf(contrast, static_cast<float>(cell(4).sum - cell(index).sum) *
                                     static_cast<float>(cell(4).sum - cell(8 - index).sum));
    }
    contrast *= mpcm_scale(size);
  }
  float& value = map.row(y, blockIdx.z)[x];
  value = first ? contrast : fmaxf(value, contrast);
}

/// One block a row, by a tree in shared memory.
__global__ void row_moments_kernel(ImageView<const float> map, Moments* rows) {
  __shared__ Moments partial[kMaxBlock];
  Moments own{};
  for (int x = threadIdx.x; x < map.width; x += blockDim.x) {
    own.add(map.row(blockIdx.y, blockIdx.z)[x]);
  }
  partial[threadIdx.x] = own;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      partial[threadIdx.x] = partial[threadIdx.x] + partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) rows[blockIdx.z * map.height + blockIdx.y] = partial[0];
}

/// Blocks are 32 threads wide, so a warp votes on one word.
__global__ void mark_kernel(ImageView<const float> map, Marks marks) {
  const int x = thread_x();
  const int y = thread_y();
  if (y >= map.height) return;
  const bool above = x < map.width && map.row(y, blockIdx.z)[x] > marks.thresholds[blockIdx.z];
  const std::uint32_t word = __ballot_sync(~0U, above);
  if (threadIdx.x == 0) marks.bits.row(y, blockIdx.z)[blockIdx.x] = word;
}

/// One thread a span.
__global__ void peaks_kernel(ImageView<const float> map, Span* spans, int count) {
  if (thread_x() >= count) return;
  Span& span = spans[thread_x()];
  span.peak = -FLT_MAX;
  for (int x = span.begin; x < span.end; ++x) {
    span.peak = fmaxf(span.peak, map.row(span.y, span.frame)[x]);
  }
}

}  // namespace voxpix::lcm::detail::plain
