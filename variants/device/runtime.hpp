#pragma once

#include <cstddef>
#include <string>

#include <voxpix/execution.hpp>

// The CUDA runtime for host code, without CUDA's headers. In a build without CUDA these throw
// Unavailable, so their callers need no #if.
namespace voxpix::device {

/// Why that GPU cannot run this build's kernels, or nothing if it can. -1 is the current one. It
/// loads a kernel to find out, which creates the GPU's context.
std::string unavailable_reason(int ordinal = -1);
inline bool available() { return unavailable_reason().empty(); }

int current_device();

enum class Space { device, pinned };

struct Allocation {
  void* data = nullptr;
  std::size_t bytes = 0;
  Space space = Space::device;
  int device = 0;
};

/// On the current GPU. Like `release`, it may be called while a stream is being captured.
Allocation allocate(Space space, std::size_t bytes);
/// Waits for the whole GPU.
void release(const Allocation& allocation) noexcept;
/// Waits for nothing: the memory goes once the stream has reached this point. Returns false, and
/// keeps the memory, where that cannot be done.
bool release_on(Stream stream, const Allocation& allocation) noexcept;

/// Device bytes that `allocate` has handed out in this process and not got back.
std::size_t bytes_in_use();

// These are ordered on the stream, between any kinds of memory.
void copy(void* to, const void* from, std::size_t bytes, Stream stream);
void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
               std::size_t row_bytes, std::size_t rows, Stream stream);
void fill(void* to, int byte, std::size_t bytes, Stream stream);

void synchronize(Stream stream);
/// The same for a stream of any GPU, whose default streams all have one handle.
void synchronize(Stream stream, int ordinal);

/// A stream that does not wait for the default stream.
Stream create_stream();
void destroy_stream(Stream stream) noexcept;

}  // namespace voxpix::device
