#pragma once

#include "runner/arrays.hpp"

namespace voxpix::harness {

/// A variant, set up on some arrays. What the variant refuses or fails at is thrown as the library
/// would throw it.
class Instance {
 public:
  /// Of `task` it reads the operation, the parameters and the number of calls.
  Instance(const voxpix_variant& variant, const Task& task, std::vector<ArrayView> views,
           const Execution& execution);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { finish(); }

  /// Makes each of the task's calls. For a GPU variant that takes no host arrays it also copies.
  void run() { run(0, calls_.size()); }
  void run(std::size_t first_call, std::size_t end_call);

  const voxpix_call& first_call() const { return calls_.front(); }
  /// Destroys the variant's state, and returns what it has reported.
  const Figures& finish();

 private:
  /// A host array's stand-in on the device.
  struct Staged {
    std::size_t index;
    void* host;
    device::Buffer<char> room;
  };

  void stage();
  void copy(const Staged& staged, bool to_device) const;
  void check(int status) const;

  const voxpix_variant& variant_;
  std::string operation_;
  Settings settings_;
  std::vector<ArrayView> views_;
  Stream stream_;
  std::vector<Staged> staged_;
  std::vector<voxpix_array> arrays_;
  std::vector<voxpix_parameter> parameters_;
  std::vector<voxpix_call> calls_;
  void* state_ = nullptr;
  bool is_created_ = false;
  std::string reason_;
  Figures reported_;
};

}  // namespace voxpix::harness
