#pragma once

#include "cuda/edge/each_pixel.cuh"
#include "cuda/union_find.cuh"
#include "edge/engine.hpp"
#include "edge/gradient.hpp"
#include "edge/thresholds.hpp"

// One kernel for each stage, with a thread for each pixel of one frame.
namespace voxpix::edge::detail::plain {

template <class Pixel>
struct Gradients {
  ImageView<Magnitude<Pixel>> magnitudes;
  ImageView<Direction> directions;
};

/// Marks a pixel whose fate is still open. Its node in the union-find is its index plus one.
constexpr std::uint8_t kWeak = 1;

template <class Pixel>
__global__ void find_gradients(ImageView<const Pixel> image, Norm norm, Gradients<Pixel> gradients,
                               GradientMaps maps) {
  const ThreadPixel at(image);
  if (!at.exists) return;
  const auto gradient = gradient_at(image, at.x, at.y);
  gradients.magnitudes.row(at.y)[at.x] = gradient.magnitude(norm);
  gradients.directions.row(at.y)[at.x] = gradient.direction();
  write_maps(maps, at.x, at.y, 0, gradient, norm);
}

template <class T>
__device__ T value_or_zero(const ImageView<T>& view, int x, int y) {
  return x >= 0 && x < view.width && y >= 0 && y < view.height ? view.row(y)[x] : 0;
}

template <class Pixel>
__global__ void suppress(Gradients<Pixel> gradients, Thresholds thresholds,
                         ImageView<std::uint8_t> edges, device::UnionFind sets) {
  const ThreadPixel at(edges);
  if (!at.exists) return;
  const auto around = [&](int dx, int dy) {
    return value_or_zero(gradients.magnitudes, at.x + dx, at.y + dy);
  };
  std::uint8_t mark = 0;
  if (around(0, 0) > thresholds.low && is_maximum(gradients.directions.row(at.y)[at.x], around)) {
    mark = around(0, 0) > thresholds.high ? kEdge : kWeak;
  }
  edges.row(at.y)[at.x] = mark;
  if (mark == kWeak) sets.parents[at.index + 1] = at.index + 1;
}

static __global__ void join_weak_pixels(ImageView<std::uint8_t> edges, device::UnionFind sets) {
  const ThreadPixel at(edges);
  if (!at.exists || edges.row(at.y)[at.x] != kWeak) return;
  const unsigned node = at.index + 1;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const std::uint8_t mark = value_or_zero(edges, at.x + dx, at.y + dy);
      const unsigned other =
          mark == kEdge ? device::UnionFind::kSink : node + dy * edges.width + dx;
      if (mark != 0 && other < node) sets.join(node, other);
    }
  }
}

static __global__ void settle_weak_pixels(ImageView<std::uint8_t> edges, device::UnionFind sets) {
  const ThreadPixel at(edges);
  if (!at.exists || edges.row(at.y)[at.x] != kWeak) return;
  edges.row(at.y)[at.x] = sets.root(at.index + 1) == device::UnionFind::kSink ? kEdge : 0;
}

}  // namespace voxpix::edge::detail::plain
