#include <algorithm>
#include <cstdint>

#include "add/shift.hpp"
#include "cuda/add/kernel.hpp"
#include "cuda/launch.hpp"

namespace voxpix::add::detail {
namespace {

constexpr unsigned kDefaultBlock = 256;
constexpr unsigned kVectorsAThread = 2;
constexpr std::size_t kMaxWordsALaunch = std::size_t{1} << 30;  // so that indices take 32 bits

/// A cloud of any stride and address, as aligned 16-byte vectors with a few words either side.
struct Words {
  float* data;
  unsigned count;
  unsigned stride;
  unsigned head;  // the words before the first vector
  unsigned vectors;

  __device__ float4& vector(unsigned index) const {
    return reinterpret_cast<float4*>(data + head)[index];
  }
  /// Where a vector starts within its point.
  __device__ unsigned place_of(unsigned index) const { return (head + 4 * index) % stride; }
  /// Most vectors of wide points hold no coordinate, and are never loaded.
  __device__ bool has_coordinate(unsigned place) const { return place < 3 || place + 3 >= stride; }
};

Words words_of(MutablePointView points) {
  const unsigned count = points.extent_bytes() / sizeof(float);
  const unsigned head = -reinterpret_cast<std::uintptr_t>(points.data) % 16 / sizeof(float);
  const unsigned stride = std::min(points.stride / sizeof(float), kMaxWordsALaunch);
  return {points.data, count, stride, head, (count - head) / 4};  // a point covers any head
}

__device__ float4 shifted_vector(float4 old, unsigned place, unsigned stride,
                                 const Parameters& parameters) {
  const auto shift = [&](float word, unsigned lane) {
    // Before the next point starts, the difference wraps round and is the larger.
    return shifted(word, offset_at(parameters, min(place + lane, place + lane - stride)));
  };
  return {shift(old.x, 0), shift(old.y, 1), shift(old.z, 2), shift(old.w, 3)};
}

/// One thread for each of the six words, at most, that lie outside the vectors.
__device__ void shift_loose_word(unsigned thread, const Words& words,
                                 const Parameters& parameters) {
  const unsigned word = thread < words.head ? thread : thread + 4 * words.vectors;
  if (word >= words.count) return;
  words.data[word] = shifted(words.data[word], offset_at(parameters, word % words.stride));
}

__global__ void __launch_bounds__(1024) add_offset(Words words, Parameters parameters) {
  const unsigned first = blockIdx.x * blockDim.x * kVectorsAThread + threadIdx.x;
  unsigned places[kVectorsAThread];
  bool wanted[kVectorsAThread];
  float4 old[kVectorsAThread];
  // All loads are issued before the first store, which the compiler cannot prove disjoint.
#pragma unroll
  for (unsigned turn = 0; turn < kVectorsAThread; ++turn) {
    const unsigned index = first + turn * blockDim.x;
    places[turn] = words.place_of(index);
    wanted[turn] = index < words.vectors && words.has_coordinate(places[turn]);
    if (wanted[turn]) old[turn] = words.vector(index);
  }
#pragma unroll
  for (unsigned turn = 0; turn < kVectorsAThread; ++turn) {
    if (!wanted[turn]) continue;
    words.vector(first + turn * blockDim.x) =
        shifted_vector(old[turn], places[turn], words.stride, parameters);
  }
  if (first < 6) shift_loose_word(first, words, parameters);
}

}  // namespace

void Kernel::launch(MutablePointView points, Stream stream) const {
  const unsigned threads = block == 0 ? kDefaultBlock : block;
  const auto per_launch =
      std::max<std::size_t>(1, kMaxWordsALaunch * sizeof(float) / points.stride);
  for (std::size_t first = 0; first < points.size; first += per_launch) {
    const Words words = words_of(points.slice(first, std::min(per_launch, points.size - first)));
    const unsigned blocks = words.vectors / (kVectorsAThread * threads) + 1;
    device::Launch(blocks, threads, stream).run("add_offset", add_offset, words, parameters);
  }
}

}  // namespace voxpix::add::detail
