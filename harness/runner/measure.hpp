#pragma once

#include <optional>

#include "runner/sampler.hpp"
#include "runner/task.hpp"

namespace voxpix::harness {

enum class Mode {
  timed,  ///< The base input, a warm-up, and samples as `sampling` asks
  check,  ///< The base input and `count` others
  soak,   ///< `count` frames, with the memory in use after each tenth
  trace,  ///< As `check`, and then the time of each kernel and copy
};

/// One configuration, for one process to run.
struct Request {
  std::string variant;
  Task task;
  Scope scope = Scope::resident;
  int threads = 1;
  int tuning = 0;
  Mode mode = Mode::timed;
  int count = 0;
  Sampling sampling{};
  Seed seed = 1;              ///< The samples' seeds count up from twice this
  double only_sample_ms = 0;  ///< Unless 0, a first run that takes longer is the only sample
  bool utilisation = false;
  double energy_s = 0;  ///< Unless 0, the window in which energy is measured
  bool uses_library_threads = false;
  double give_up_ms = 0;  ///< Unless 0, a variant whose first calls all take longer is skipped
};

/// What the language of a worker's variants adds to a call.
struct Language {
  std::int32_t (*empty_call)(void*, const voxpix_call*) = nullptr;
  bool uses_default_stream = false;
};

struct Measurement {
  Samples samples;
  std::vector<Evidence> evidence;  // the base input's first
  bool by_events = false;
  Figures conditions;  // a repeat's other keys
  Figures reported;    // by the variant
  Figures device_memory;
  Figures utilisation;
  Figures energy;
  Figures stages;
  std::map<std::string, std::vector<double>> soak;
};

/// For `first_call` it takes a single sample, and must be the first thing that this process does
/// with the variant or with CUDA.
Measurement measure(const voxpix_variant& variant, const Request& request,
                    const Language& language = {});

}  // namespace voxpix::harness
