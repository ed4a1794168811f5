#include "common/checks.hpp"

#include <algorithm>
#include <sstream>

#include <voxpix/error.hpp>

namespace voxpix::detail {
namespace {

void require(bool condition, std::string_view name, const char* problem) {
  if (!condition) throw InvalidArgument(std::string(name) + ": " + problem);
}

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// A negative number arrives here as a huge one, and would wrap the address round.
bool fits_in_memory(std::size_t count, std::size_t stride) {
  constexpr std::size_t kMaxBytes = std::size_t{1} << 56;
  return stride <= kMaxBytes / std::max<std::size_t>(count, 1);
}

/// Visits an image's rows in order of address.
class RowCursor {
 public:
  explicit RowCursor(const ImageLayout& image)
      : view_(image.bytes), row_bytes_(image.bytes.width * image.pixel_size) {}

  bool done() const { return frame_ == view_.frames; }
  std::uintptr_t begin() const { return address(view_.row(y_, frame_)); }
  std::uintptr_t end() const { return begin() + row_bytes_; }
  std::uintptr_t image_end() const {
    return address(view_.row(view_.height - 1, view_.frames - 1)) + row_bytes_;
  }

  void advance() {
    if (++y_ < view_.height) return;
    y_ = 0;
    ++frame_;
  }

 private:
  ImageView<const std::byte> view_;
  std::size_t row_bytes_;
  int y_ = 0;
  int frame_ = 0;
};

bool overlap(RowCursor first, RowCursor second) {
  if (first.image_end() <= second.begin() || second.image_end() <= first.begin()) return false;
  while (!first.done() && !second.done()) {
    if (first.end() <= second.begin()) {
      first.advance();
    } else if (second.end() <= first.begin()) {
      second.advance();
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace

void check_execution(const Execution& execution) {
  check_enum(execution.backend, Backend::cuda, "backend");
  if (execution.device < -1) {
    throw InvalidArgument("device must be -1 or a GPU's number, not " +
                          std::to_string(execution.device));
  }
  if (execution.threads < 0 || execution.threads > kMaxThreads) {
    throw InvalidArgument("threads must be from 0 to " + std::to_string(kMaxThreads) + ", not " +
                          std::to_string(execution.threads));
  }
  const int block = execution.block;
  if (block != 0 && (block < 64 || block > 1024 || (block & (block - 1)) != 0)) {
    throw InvalidArgument("block must be 64, 128, 256, 512 or 1024, not " + std::to_string(block));
  }
}

void check_cloud_size(std::size_t points, std::size_t stride, std::string_view name) {
  require(stride >= 3 * sizeof(float) && stride % sizeof(float) == 0, name,
          "the stride must be a multiple of 4 bytes, and at least 12");
  require(fits_in_memory(points, stride), name,
          "the size or the stride is negative, or larger than any memory");
}

void check_points(PointView points, std::string_view name) {
  require(points.size == 0 || points.data != nullptr, name, "the data pointer is null");
  check_cloud_size(points.size, points.stride, name);
  require(address(points.data) % sizeof(float) == 0, name, "the data is not aligned for floats");
  check_memory(points.memory, name);
}

void check_image_size(const ImageSize& size, std::string_view name) {
  require(size.width > 0 && size.height > 0 && size.frames > 0, name,
          "width, height and frames must be at least 1");
  check_memory(size.memory, name);
}

void check_image(const ImageLayout& image, std::string_view name) {
  const auto& view = image.bytes;
  check_image_size(size_of(view), name);
  require(view.data != nullptr, name, "the data pointer is null");
  const std::size_t row_bytes = view.width * image.pixel_size;
  require(fits_in_memory(view.height, view.pitch) &&
              (view.frames == 1 || fits_in_memory(view.frames, view.frame_stride)),
          name, "the pitch or the frame stride is negative, or larger than any memory");
  require(view.pitch >= row_bytes, name, "the pitch is shorter than a row");
  require(view.frames == 1 || view.frame_stride >= (view.height - 1) * view.pitch + row_bytes, name,
          "the frame stride is shorter than a frame");
  require((address(view.data) | view.pitch | view.frame_stride) % image.channel_size == 0, name,
          "the address, pitch and frame stride must be multiples of the size of a pixel's channel");
}

void check_memory(Memory memory, std::string_view name) {
  require(memory == Memory::host || memory == Memory::device, name,
          "the memory must be Memory::host or Memory::device");
}

void check_on_host(Memory memory, std::string_view name) {
  require(memory == Memory::host, name, "it is in device memory, which a CPU backend cannot use");
}

void check_disjoint(const ImageLayout& first, std::string_view first_name,
                    const ImageLayout& second, std::string_view second_name) {
  if (overlap(RowCursor(first), RowCursor(second))) {
    throw InvalidArgument(std::string(first_name) + " and " + std::string(second_name) +
                          " overlap in memory");
  }
}

std::string number_text(double value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

}  // namespace voxpix::detail
