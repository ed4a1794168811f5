#include "measure/canaries/self_checks.hpp"

#include <fmt/format.h>

#include "device/runtime.hpp"
#include "measure/canaries/canary.hpp"
#include "measure/timing/measure.hpp"

namespace voxpix::harness {
namespace {

constexpr double kMinColdRatio = 1.2;

Measurement measure_canary(const std::string& name, Scope scope) {
  const Problem problem = canary_problem();
  const Variant& variant = problem.variants[index_of_variant(problem.variants, name)];
  Sampling sampling;
  sampling.min_samples = sampling.max_samples = 15;
  // 128 KB, which any L2 holds.
  const auto workload = problem.load({{{"nodes", 1024.0}, {"laps", 1.0}}});
  return measure(*workload, {&variant, scope}, sampling, name);
}

SelfCheck is_caught(const std::string& name) {
  const Verdict verdict = measure_canary(name, Scope::resident).verdict;
  return {name + " is caught", !verdict.verified, verdict.reason};
}

SelfCheck compare_cold_and_warm(const std::string& name, const std::string& processor) {
  const Measurement warm = measure_canary(name, Scope::resident);
  const Measurement cold = measure_canary(name, Scope::resident_cold);
  const double ratio = median(cold.samples.ms) / median(warm.samples.ms);
  return {"cold is colder on the " + processor,
          warm.verdict.verified && cold.verdict.verified && ratio >= kMinColdRatio,
          fmt::format("{:.2f} times the warm time", ratio)};
}

/// Another program can chill the warm runs too, so one bad pair proves nothing.
SelfCheck cold_is_colder(const std::string& name, const std::string& processor) {
  constexpr int kAttempts = 5;
  SelfCheck check{};
  for (int attempt = 0; attempt < kAttempts && !check.passed; ++attempt) {
    check = compare_cold_and_warm(name, processor);
  }
  return check;
}

}  // namespace

std::vector<SelfCheck> run_self_checks() {
  std::vector<SelfCheck> checks = {is_caught("idle"), is_caught("one_wrong"),
                                   cold_is_colder("sound", "CPU")};
  if (device::available()) checks.push_back(cold_is_colder("gpu_sound", "GPU"));
  return checks;
}

}  // namespace voxpix::harness
