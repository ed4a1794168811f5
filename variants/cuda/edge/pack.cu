#include "cuda/edge/kernels.hpp"
#include "cuda/launch.hpp"

namespace voxpix::edge::detail {
namespace {

/// A bit for each of four bytes, which are 0 or 255.
__device__ unsigned bits_of_bytes(unsigned bytes) {
  return (bytes & 0x08040201) * 0x01010101 >> 24;
}

/// A thread packs 32 pixels.
__global__ void edge_pack(ImageView<const std::uint8_t> edges, std::uint32_t* bits,
                          unsigned across) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = index / across;
  if (row >= 1U * edges.height * edges.frames) return;
  const int x = index % across * 32;
  const std::uint8_t* bytes = edges.row(row % edges.height, row / edges.height) + x;
  unsigned word = 0;
  if (x + 32 <= edges.width) {
    VOXPIX_UNROLL
    for (int half = 0; half < 2; ++half) {
      const uint4 quad = reinterpret_cast<const uint4*>(bytes)[half];
      word |= (bits_of_bytes(quad.x) | bits_of_bytes(quad.y) << 4 | bits_of_bytes(quad.z) << 8 |
               bits_of_bytes(quad.w) << 12)
              << 16 * half;
    }
  } else {
    for (int i = 0; i < edges.width - x; ++i) word |= (bytes[i] & 1U) << i;
  }
  bits[index] = word;
}

}  // namespace

void pack_edges(ImageView<const std::uint8_t> edges, std::uint32_t* bits, Stream stream) {
  using voxpix::detail::divide_up;
  const unsigned across = 2 * divide_up(edges.width, kWordWidth);
  device::Launch(divide_up<unsigned>(across * edges.height * edges.frames, kPlainBlock),
                 kPlainBlock, stream)
      .run("edge_pack", edge_pack, edges, bits, across);
}

}  // namespace voxpix::edge::detail
