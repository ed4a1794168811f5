#pragma once

#include <cstddef>

#include <voxpix/execution.hpp>

namespace voxpix::device {

/// A copy from pinned memory by a kernel, in pieces of 16 bytes. A small one arrives sooner than by
/// the copy engine, and leaves launching as the only CUDA call on the path: after a pause, the
/// first call of each kind costs tens of microseconds.
void fetch(void* to, const void* from_pinned, std::size_t bytes, Stream stream);

}  // namespace voxpix::device
