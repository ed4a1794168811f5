#include "support/placed_buffer.hpp"

#include <algorithm>
#include <cstring>

namespace voxpix::harness {

PlacedBuffer::PlacedBuffer(std::size_t bytes, Placement placement, Processor processor,
                           Stream stream)
    : bytes_(bytes), stream_(stream) {
  const std::size_t room = std::max<std::size_t>(bytes, 1);
  if (processor != Processor::gpu || placement == Placement::pageable) {
    pageable_.resize(room);
    data_ = pageable_.data();
  } else if (placement == Placement::pinned) {
    pinned_ = device::PinnedBuffer<std::byte>(room);
    data_ = pinned_.data();
  } else {
    device_ = device::Buffer<std::byte>(room);
    data_ = device_.data();
  }
}

void PlacedBuffer::write(const void* host) {
  if (memory() == Memory::host) {
    std::copy_n(static_cast<const std::byte*>(host), bytes_, as<std::byte>());
    return;
  }
  device::copy(data_, host, bytes_, stream_);
  device::synchronize(stream_);
}

void PlacedBuffer::read(void* host) const {
  if (memory() == Memory::host) {
    std::copy_n(as<std::byte>(), bytes_, static_cast<std::byte*>(host));
    return;
  }
  device::copy(host, data_, bytes_, stream_);
  device::synchronize(stream_);
}

void PlacedBuffer::fill(int byte) {
  if (memory() == Memory::host) {
    std::memset(data_, byte, bytes_);
    return;
  }
  device::fill(data_, byte, bytes_, stream_);
  device::synchronize(stream_);
}

}  // namespace voxpix::harness
