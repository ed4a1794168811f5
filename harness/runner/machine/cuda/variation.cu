#include "cuda/launch.hpp"
#include "cuda/warp.cuh"
#include "runner/machine/gpu.hpp"
#include "runner/variation.hpp"

namespace voxpix::harness::gpu {
namespace {

constexpr std::size_t kBlock = 256;

__global__ void rewrite_pieces(Rewriter rewriter, std::size_t pieces) {
  const std::size_t at = blockIdx.x * kBlock + threadIdx.x;
  const std::size_t piece = at % rewriter.pieces_a_row();
  if (at < pieces) rewriter.write(at / rewriter.pieces_a_row(), piece, piece + 1);
}

__global__ void add_to_digest(const std::uint64_t* words, std::size_t bytes, std::uint64_t key,
                              unsigned long long* digest) {
  const std::size_t first = blockIdx.x * kBlock + threadIdx.x;
  const std::size_t count = bytes / 8;
  unsigned long long sum = 0;
  for (std::size_t at = first; at < count; at += gridDim.x * kBlock) {
    sum += digest_of(words[at], at, key);
  }
  if (first == 0) {
    std::uint64_t tail = 0;
    for (std::size_t byte = 0; byte < bytes % 8; ++byte) {
      tail |= std::uint64_t{reinterpret_cast<const std::uint8_t*>(words + count)[byte]} << 8 * byte;
    }
    sum += digest_of(tail, count, key);
  }
  sum = warp_sum(sum);
  if (lane_index() == 0) atomicAdd(digest, sum);
}

__global__ void store_nonzero(const char* from, std::size_t element_bytes, std::int64_t row_step,
                              std::int64_t column_step, std::uint8_t* to, std::size_t pitch,
                              std::size_t width, std::size_t pixels) {
  const std::size_t at = blockIdx.x * kBlock + threadIdx.x;
  if (at >= pixels) return;
  const char* element = from + at / width * row_step + at % width * column_step;
  char any = 0;
  for (std::size_t byte = 0; byte < element_bytes; ++byte) any |= element[byte];
  to[at / width * pitch + at % width] = any != 0 ? 255 : 0;
}

device::Launch threads(std::size_t count, Stream stream) {
  return device::Launch(std::max<std::size_t>(detail::divide_up(count, kBlock), 1), kBlock, stream);
}

}  // namespace

void rewrite(const Rewriter& rewriter, std::size_t rows, Stream stream) {
  const std::size_t pieces = rows * rewriter.pieces_a_row();
  threads(pieces, stream).run("rewrite_pieces", rewrite_pieces, rewriter, pieces);
}

void add_digest(const void* data, std::size_t bytes, std::uint64_t key, std::uint64_t* digest,
                Stream stream) {
  threads(std::min<std::size_t>(bytes / 8, 1 << 18), stream)
      .run("add_to_digest", add_to_digest, static_cast<const std::uint64_t*>(data), bytes, key,
           reinterpret_cast<unsigned long long*>(digest));
}

void store_mask(const voxpix_array& to, const voxpix_array& from, Stream stream) {
  const std::size_t bytes = from.type_bits / 8;
  const std::size_t width = to.shape[1];
  threads(to.shape[0] * width, stream)
      .run("store_nonzero", store_nonzero, static_cast<const char*>(from.data), bytes,
           from.strides[0] * bytes, from.strides[1] * bytes, static_cast<std::uint8_t*>(to.data),
           to.strides[0], width, to.shape[0] * width);
}

}  // namespace voxpix::harness::gpu
