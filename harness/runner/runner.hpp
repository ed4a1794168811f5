#pragma once

#include <optional>

#include "runner/instance.hpp"
#include "runner/measure.hpp"

namespace voxpix::harness {

/// A variant on a task's arrays, with a stream of its own and the clocks. It takes one sample at a
/// time: it writes a new input, times the call, and examines what that left.
class Runner {
 public:
  Runner(const voxpix_variant& variant, const Request& request, const Language& language);

  struct Sample {
    double ms;
    bool by_events;
    double cpu_ms;
    Evidence evidence;
    std::vector<double> steps_ms{};  // of a sequence
  };

  /// Never the same twice.
  Seed next_seed(bool unrelated = false) { return 2 * ++last_seed_ + (unrelated ? 1 : 0); }

  /// `before_clock` is called once the input is ready.
  Sample sample(Seed seed, bool keeps_large, const std::function<void()>& before_clock = {});

  /// A run on the last input, outside the clocks, comes in two parts. This is the part that no
  /// sample covers: a sequence gets a new instance, and takes its first step.
  void start_run();
  /// The rest, until the GPU is idle.
  void finish_run();

  const Task& task() const { return request_.task; }
  bool on_gpu() const { return (variant_.flags & VOXPIX_GPU) != 0; }
  const TaskArrays& arrays() const { return *arrays_; }
  Instance& instance() { return *instance_; }
  /// What a call that does nothing takes by the clock that counts.
  double empty_call_ms() const { return empty_.inner_ms; }

 private:
  /// The inner clock is the scope's own. The outer one runs on until the whole GPU is idle.
  struct Reading {
    double inner_ms = 0;
    double outer_ms = 0;
  };

  void create_stream();
  void create_instance();
  Reading read_clocks(const std::function<void()>& call) const;
  void time_empty_calls();
  Sample take_pass();
  void give_up_if_slow(double ms);

  const voxpix_variant& variant_;
  const Request& request_;
  Language language_;
  Seed last_seed_;
  int slow_calls_ = 0;  // negative once one was quick
  device::OwnedStream stream_{nullptr, device::destroy_stream};
  std::optional<TaskArrays> arrays_;
  std::optional<Instance> instance_;
  bool uses_events_ = false;
  Reading empty_;
};

}  // namespace voxpix::harness
