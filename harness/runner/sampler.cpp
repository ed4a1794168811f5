#include "runner/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include <benchmark/benchmark.h>

namespace voxpix::harness {

Samples take_samples(const std::string& name, int count, const Timed& run) {
  Samples samples;
  samples.ms.reserve(count);
  const auto loop = [&](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
      samples.ms.push_back(run());
      state.SetIterationTime(samples.ms.back() / 1e3);
    }
  };
  // A fixed count, since under manual timing it would not bound the wall time.
  benchmark::ClearRegisteredBenchmarks();
  benchmark::RegisterBenchmark(name.c_str(), loop)
      ->Iterations(count)
      ->Repetitions(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  std::ostringstream report;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&report);
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  if (samples.ms.empty()) throw std::runtime_error("Google Benchmark did not run " + name);
  samples.benchmark_json = report.str();
  return samples;
}

Samples sample_to_precision(const Sampling& sampling, double seconds_a_run,
                            const std::function<Samples(int count)>& take_batch) {
  const Stopwatch spent;
  const double fewest = seconds_a_run > sampling.budget_s ? 1 : 3;
  double count = std::floor(
      std::min(sampling.min_samples, std::max(sampling.budget_s / seconds_a_run, fewest)));
  for (;;) {
    const Stopwatch batch;
    Samples samples = take_batch(static_cast<int>(count));
    const double affordable = (sampling.budget_s - spent.seconds()) * count / batch.seconds();
    const double excess = median_precision(samples.ms) / sampling.precision;
    const bool precise = excess <= 1 && count >= sampling.min_samples;
    // The interval narrows with the root of the count.
    const double wanted =
        std::max(2 * count * std::max(excess * excess, 1.0), sampling.min_samples);
    const double next = std::floor(std::min({wanted, sampling.max_samples, affordable}));
    if (precise || next <= count) {
      samples.stopped = precise ? "precision" : count == sampling.max_samples ? "count" : "budget";
      return samples;
    }
    count = next;
  }
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double median_precision(std::vector<double> values) {
  // The number of values below the true median is binomial, here taken as normal.
  const auto count = static_cast<double>(values.size());
  const double outside = std::floor(count / 2 - 0.98 * std::sqrt(count) - 0.5);
  if (outside < 0) return INFINITY;
  std::sort(values.begin(), values.end());
  const auto skipped = static_cast<std::size_t>(outside);
  const double width = values[values.size() - 1 - skipped] - values[skipped];
  return width == 0 ? 0 : width / 2 / median(values);
}

}  // namespace voxpix::harness
