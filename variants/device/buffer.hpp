#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "device/runtime.hpp"

namespace voxpix::device {

/// Owns an allocation.
class Block {
 public:
  Block() = default;
  Block(Space space, std::size_t bytes) : allocation_(allocate(space, bytes)) {}
  Block(Block&& other) noexcept : allocation_(std::exchange(other.allocation_, {})) {}
  Block& operator=(Block&& other) noexcept {
    std::swap(allocation_, other.allocation_);
    return *this;
  }
  ~Block() { release(allocation_); }

  void* data() const { return allocation_.data; }
  std::size_t bytes() const { return allocation_.bytes; }

  /// Is empty afterwards, if `release_on` succeeds.
  void try_to_release_on(Stream stream) noexcept {
    if (release_on(stream, allocation_)) allocation_ = {};
  }

 private:
  Allocation allocation_;
};

/// Typed, move-only, uninitialised memory of a fixed size.
template <class T, Space kSpace>
class BasicBuffer {
 public:
  BasicBuffer() = default;
  explicit BasicBuffer(std::size_t count) : block_(kSpace, count * sizeof(T)) {}

  T* data() const { return static_cast<T*>(block_.data()); }
  std::size_t size() const { return bytes() / sizeof(T); }
  std::size_t bytes() const { return block_.bytes(); }

 private:
  Block block_;
};

template <class T>
using Buffer = BasicBuffer<T, Space::device>;

/// Page-locked host memory, which kernels can also read and write by the same address.
template <class T>
using PinnedBuffer = BasicBuffer<T, Space::pinned>;

using OwnedStream = std::unique_ptr<std::remove_pointer_t<Stream>, void (*)(Stream)>;
inline OwnedStream make_stream() { return {create_stream(), destroy_stream}; }

}  // namespace voxpix::device
