#include "runner/arrays.hpp"

#include <cstdlib>

#include "runner/machine/gpu.hpp"

namespace voxpix::harness {
namespace {

constexpr std::size_t kMaxSmallBytes = 256 << 10;
/// The base's outputs are kept up to this size, so that a wrong one can be described.
constexpr std::size_t kMaxDescribedBytes = 64 << 20;

std::shared_ptr<void> allocate_pageable(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 64, bytes) != 0) throw std::bad_alloc();
  return {memory, std::free};
}

std::shared_ptr<void> allocate_on(device::Space space, std::size_t bytes) {
  const auto block = std::make_shared<device::Block>(space, bytes);
  return {block, block->data()};
}

}  // namespace

ArrayView::ArrayView(const ArraySpec& spec, void* first_row, int device_type)
    : spec_(spec), first_row_(first_row), device_type_(device_type), shape_(spec.shape) {
  const std::int64_t pitch = spec.pitch / spec.type_bytes;
  const auto channels = static_cast<std::int64_t>(spec.channels);
  strides_ = {pitch * static_cast<std::int64_t>(spec.rows_a_frame()), pitch, channels, 1};
  if (channels > 1) shape_.push_back(channels);
}

voxpix_array ArrayView::get() const {
  const int ndim = shape_.size();
  return {first_row_,
          device_type_,
          device_type_ == VOXPIX_ON_HOST ? 0 : device::current_device(),
          ndim,
          static_cast<std::uint8_t>(spec_.type_code),
          static_cast<std::uint8_t>(8 * spec_.type_bytes),
          1,
          shape_.data(),
          strides_.data() + 3 - spec_.shape.size(),
          0};
}

TaskArrays::TaskArrays(const Task& task, Owner owner, bool on_gpu, Stream stream)
    : task_(task), owner_(owner), stream_(stream) {
  for (const ArraySpec& spec : task.arrays) {
    placed_.push_back(
        place(spec, on_gpu && !spec.stays_on_host ? task.placement : Placement::pageable));
    poison(placed_.size() - 1);
  }
  if (on_gpu && task.placement == Placement::resident) {
    device_digests_ = device::Buffer<std::uint64_t>(kDigests);
  }
}

TaskArrays::Placed TaskArrays::place(const ArraySpec& spec, Placement placement) const {
  Placed placed{{}, {}, nullptr, nullptr, spec.bytes() + 2 * task_.guard_bytes, VOXPIX_ON_HOST};
  const std::size_t room = std::max<std::size_t>(placed.bytes, 1);
  if (placement == Placement::pageable) placed.owner = allocate_pageable(room);
  if (placement == Placement::pinned) placed.owner = allocate_on(device::Space::pinned, room);
  if (placement == Placement::managed) {
    placed.owner = {gpu::allocate_managed(room), gpu::free_managed};
    placed.device_type = VOXPIX_IN_MANAGED_MEMORY;
  }
  if (placement == Placement::resident) {
    placed.owner = allocate_on(device::Space::device, room);
    placed.device_type = VOXPIX_ON_CUDA;
    if (spec.content != Content::output) {
      placed.base = device::Buffer<char>(spec.base_bytes());
      device::copy(placed.base.data(), spec.base, spec.base_bytes(), stream_);
    }
  }
  placed.start = static_cast<char*>(placed.owner.get());
  placed.first_row = placed.start + task_.guard_bytes + spec.margin;
  return placed;
}

void TaskArrays::poison(std::size_t index) const {
  const Placed& placed = placed_[index];
  const int byte = task_.arrays[index].poison();
  placed.device_type == VOXPIX_ON_CUDA ? device::fill(placed.start, byte, placed.bytes, stream_)
                                       : fill_on_host(placed.start, byte, placed.bytes, owner_);
}

void TaskArrays::add_to_digest(Digest digest, std::size_t index) {
  const Placed& placed = placed_[index];
  const std::uint64_t key = mix(mix(seed_) + index + 1);
  if (placed.device_type == VOXPIX_ON_CUDA) {
    gpu::add_digest(placed.start, placed.bytes, key, device_digests_.data() + digest, stream_);
  } else {
    digests_[digest] += digest_on_host(placed.start, placed.bytes, key, owner_);
  }
}

void TaskArrays::prepare(Seed seed) {
  seed_ = seed;
  digests_ = {};
  const bool uses_device = device_digests_.data() != nullptr;
  if (uses_device) device::fill(device_digests_.data(), 0, device_digests_.bytes(), stream_);
  const Variation variation(task_.spread, seed);
  for (std::size_t index = 0; index < placed_.size(); ++index) {
    const ArraySpec& spec = task_.arrays[index];
    const Placed& placed = placed_[index];
    if (spec.content == Content::output) {
      poison(index);
    } else if (placed.device_type != VOXPIX_ON_CUDA) {
      rewrite_on_host(spec, variation, placed.first_row, owner_);
    } else if (spec.content == Content::constant) {
      device::copy(placed.first_row, placed.base.data(), spec.base_bytes(), stream_);
    } else {
      gpu::rewrite({spec, variation, placed.base.data(), placed.first_row}, spec.rows(), stream_);
    }
    if (!spec.is_output()) add_to_digest(kInputBefore, index);
  }
  if (uses_device) device::synchronize(stream_);
}

Evidence TaskArrays::examine(bool keeps_large) {
  digests_[kOutput] = digests_[kInputAfter] = 0;  // the judge may look twice
  Evidence evidence{seed_};
  evidence.arrays.resize(placed_.size());
  // The outputs first, before anything that a variant has left running can finish them.
  for (std::size_t index = 0; index < placed_.size(); ++index) {
    const ArraySpec& spec = task_.arrays[index];
    if (!spec.is_output()) continue;
    if (!spec.is_kept) add_to_digest(kOutput, index);
    const bool describes = seed_ == kBaseSeed && spec.bytes() <= kMaxDescribedBytes;
    if (spec.is_kept ? keeps_large || !is_large(index) : describes)
      evidence.arrays[index] = read(index);
  }
  for (std::size_t index = 0; index < placed_.size(); ++index) {
    if (!task_.arrays[index].is_output()) add_to_digest(kInputAfter, index);
  }
  std::array<std::uint64_t, kDigests> of_device{};
  if (device_digests_.data() != nullptr) {
    device::copy(of_device.data(), device_digests_.data(), sizeof of_device, stream_);
    device::synchronize(stream_);
  }
  const auto total = [&](Digest digest) { return digests_[digest] + of_device[digest]; };
  evidence.digest = total(kOutput);
  evidence.input_changed = total(kInputBefore) != total(kInputAfter);
  return evidence;
}

std::string TaskArrays::read(std::size_t index) const {
  const Placed& placed = placed_[index];
  std::string bytes(placed.bytes, '\0');
  if (placed.device_type == VOXPIX_ON_CUDA) {
    device::copy(bytes.data(), placed.start, placed.bytes, stream_);
    device::synchronize(stream_);
  } else {
    // From the end, which a thread that is still writing reaches last.
    constexpr std::size_t kPiece = 4096;
    for (std::size_t end = placed.bytes; end > 0; end -= std::min(end, kPiece)) {
      const std::size_t from = end - std::min(end, kPiece);
      std::copy(placed.start + from, placed.start + end, &bytes[from]);
    }
  }
  return bytes;
}

bool TaskArrays::is_large(std::size_t index) const {
  const ArraySpec& spec = task_.arrays[index];
  return spec.is_kept && (spec.type_bytes == 1 || spec.bytes() > kMaxSmallBytes);
}

std::size_t TaskArrays::large_bytes() const {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < placed_.size(); ++index) {
    if (is_large(index)) bytes += placed_[index].bytes;
  }
  return bytes;
}

std::vector<ArrayView> TaskArrays::views() const {
  std::vector<ArrayView> views;
  views.reserve(placed_.size());
  for (std::size_t index = 0; index < placed_.size(); ++index) {
    views.emplace_back(task_.arrays[index], placed_[index].first_row, placed_[index].device_type);
  }
  return views;
}

bool TaskArrays::has_output_on_device() const {
  for (std::size_t index = 0; index < placed_.size(); ++index) {
    if (task_.arrays[index].is_output() && placed_[index].device_type == VOXPIX_ON_CUDA)
      return true;
  }
  return false;
}

std::size_t TaskArrays::base_bytes_on_device() const {
  std::size_t bytes = 0;
  for (const Placed& placed : placed_) bytes += placed.base.bytes();
  return bytes;
}

bool wrote_outside(const Task& task, const Evidence& evidence) {
  for (std::size_t index = 0; index < evidence.arrays.size(); ++index) {
    const ArraySpec& spec = task.arrays[index];
    const std::string& bytes = evidence.arrays[index];
    std::size_t gap = 0;
    for (std::size_t row = 0; row <= spec.rows() && !bytes.empty(); ++row) {
      const std::size_t end =
          row < spec.rows() ? task.guard_bytes + spec.margin + row * spec.pitch : bytes.size();
      const auto is_poison = [&](char byte) {
        return static_cast<unsigned char>(byte) == spec.poison();
      };
      if (!std::all_of(bytes.begin() + gap, bytes.begin() + end, is_poison)) return true;
      gap = end + spec.row_bytes;
    }
  }
  return false;
}

}  // namespace voxpix::harness
