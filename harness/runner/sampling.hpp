#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace voxpix::harness {

inline constexpr double kPaceSeconds = 0.1;
/// NVML's energy counter moves about ten times a second.
inline constexpr double kMinEnergySeconds = 5;

/// How long and how often a point is measured; docs/sweeps.md defines each.
struct Sampling {
  double precision = 0.01;
  double budget_s = 0.15;
  double min_samples = 30;
  double max_samples = 200;
  double repeats = 1;
  double paced_frames = 15;
  double first_calls = 3;
  double timeout_s = 120;
  double seed = 1;
  double energy_s = 0;

  /// How many of a repeat's samples are judged, unless they are slow to judge.
  int min_judged() const { return std::max(static_cast<int>(std::ceil(30 / repeats)), 10); }
};

struct SamplingKey {
  const char* name;
  double Sampling::* value;
  double min;
  double max;
  bool whole;
};

inline constexpr std::array<SamplingKey, 10> kSamplingKeys = {{
    {"precision", &Sampling::precision, 1e-6, 1, false},
    {"budget_s", &Sampling::budget_s, 1e-3, 3600, false},
    {"min_samples", &Sampling::min_samples, 1, 1e6, true},
    {"max_samples", &Sampling::max_samples, 1, 1e6, true},
    {"repeats", &Sampling::repeats, 1, 100, true},
    {"paced_frames", &Sampling::paced_frames, 1, 1e5, true},
    {"first_calls", &Sampling::first_calls, 1, 1000, true},
    {"timeout_s", &Sampling::timeout_s, 0.1, 86400, false},
    {"seed", &Sampling::seed, 0, 4294967295, true},
    {"energy_s", &Sampling::energy_s, 0, 600, false},
}};

}  // namespace voxpix::harness
