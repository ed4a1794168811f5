#pragma once

#include <array>
#include <memory>

#include "device/buffer.hpp"
#include "runner/variation.hpp"

namespace voxpix::harness {

/// An array as a variant sees it, with the memory for its shape and strides.
class ArrayView {
 public:
  ArrayView(const ArraySpec& spec, void* first_row, int device_type = VOXPIX_ON_HOST);
  /// Valid for as long as this object stays where it is.
  voxpix_array get() const;
  const ArraySpec& spec() const { return spec_; }

 private:
  ArraySpec spec_;
  void* first_row_;
  int device_type_;
  std::vector<std::int64_t> shape_;
  std::array<std::int64_t, 4> strides_;
};

/// A task's arrays, between guard bytes, in the memory that its placement calls for.
class TaskArrays {
 public:
  /// `on_gpu` says whether the variant computes there; if not, all placements mean pageable memory.
  explicit TaskArrays(const Task& task, Owner owner = Owner::judge, bool on_gpu = false,
                      Stream stream = nullptr);

  /// Writes the inputs of a sample and poisons the outputs, and returns once that is done.
  void prepare(Seed seed);
  /// What a run has left. `keeps_large` is for the outputs that are too large to keep every time.
  Evidence examine(bool keeps_large);
  /// The bytes of what is kept only if `keeps_large`.
  std::size_t large_bytes() const;

  std::vector<ArrayView> views() const;
  bool has_output_on_device() const;
  std::size_t base_bytes_on_device() const;

  template <class T>
  T* first_row(std::size_t index) const {
    return reinterpret_cast<T*>(placed_[index].first_row);
  }

 private:
  struct Placed {
    std::shared_ptr<void> owner;
    device::Buffer<char> base;  // of an input on the device
    char* start;                // of the first guard
    char* first_row;
    std::size_t bytes;
    int device_type;
  };
  enum Digest { kInputBefore, kInputAfter, kOutput, kDigests };

  Placed place(const ArraySpec& spec, Placement placement) const;
  void poison(std::size_t index) const;
  void add_to_digest(Digest digest, std::size_t index);
  std::string read(std::size_t index) const;
  bool is_large(std::size_t index) const;

  Task task_;
  Owner owner_;
  Stream stream_;
  std::vector<Placed> placed_;
  Seed seed_ = kBaseSeed;
  std::array<std::uint64_t, kDigests> digests_{};
  device::Buffer<std::uint64_t> device_digests_;
};

/// The first row of one of the arrays that a sample has kept, or null.
template <class T>
const T* kept_rows(const Task& task, const Evidence& evidence, std::size_t index) {
  if (index >= evidence.arrays.size() || evidence.arrays[index].empty()) return nullptr;
  const char* start = evidence.arrays[index].data();
  return reinterpret_cast<const T*>(start + task.guard_bytes + task.arrays[index].margin);
}

/// Whether any kept output has lost the poison in its guards or between its rows.
bool wrote_outside(const Task& task, const Evidence& evidence);

}  // namespace voxpix::harness
