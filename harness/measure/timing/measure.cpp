#include "measure/timing/measure.hpp"

#include <algorithm>
#include <thread>

#include "measure/timing/rig.hpp"

namespace voxpix::harness {
namespace {

constexpr double kWarmUpSeconds = 0.01;
constexpr double kSlowMs = 1000;         // beside which nothing that a warm-up saves counts
constexpr double kGpuLoadSeconds = 1.2;  // longer than any period that NVML averages over
constexpr double kCpuLoadSeconds = 0.3;
constexpr double kFlatBytes = 1 << 20;

/// Runs as the scope does: at 10 Hz if it is `paced`, and else back to back.
Timed runner(const Rig& rig, Scope scope) {
  if (scope != Scope::paced) return [&rig] { return rig.prepare_and_time_run(); };
  return [&rig, frame = Stopwatch()]() mutable {
    rig.prepare();
    std::this_thread::sleep_for(std::chrono::duration<double>(kPaceSeconds - frame.seconds()));
    frame = Stopwatch();
    return rig.time_run();
  };
}

/// Runs at least once, and returns the wall time of a run.
double keep_running(const Timed& run, double seconds) {
  const Stopwatch watch;
  int runs = 0;
  do {
    run();
    ++runs;
  } while (watch.seconds() < seconds);
  return watch.seconds() / runs;
}

Samples warm_up_and_sample(const Rig& rig, Scope scope, const Sampling& sampling,
                           const std::string& name) {
  const Timed back_to_back = [&] { return rig.prepare_and_time_run(); };
  rig.trial().poison();
  const Stopwatch watch;
  Samples first = take_samples(name, 1, back_to_back);
  double seconds_a_run = watch.seconds();
  // A GPU's first run also loads its kernels, so it says nothing about the next.
  if (!rig.on_gpu() && first.ms[0] >= kSlowMs) {
    first.stopped = "slow";
    return first;
  }
  if (rig.on_gpu() || seconds_a_run < kWarmUpSeconds) {
    seconds_a_run = keep_running(back_to_back, kWarmUpSeconds);
  }

  rig.trial().poison();
  if (scope != Scope::paced) {
    return sample_to_precision(name, sampling, seconds_a_run, back_to_back);
  }
  const double frames = sampling.paced_frames * std::min(kPaceSeconds / seconds_a_run, 1.0);
  return take_samples(name, std::max(static_cast<int>(frames), 1), runner(rig, scope));
}

Figures utilisation(const Rig& rig, Scope scope) {
  const Stopwatch watch;
  const double busy_before = cpu::busy_seconds();
  keep_running(runner(rig, scope), rig.on_gpu() ? kGpuLoadSeconds : kCpuLoadSeconds);
  const double cores = (cpu::busy_seconds() - busy_before) / watch.seconds();
  Figures figures = {{"cpu_cores", cores}, {"cpu_percent", 100 * cores / cpu::threads()}};
  if (const auto percent = rig.on_gpu() ? gpu::busy_percent() : std::nullopt) {
    figures["gpu_percent"] = *percent;
  }
  return figures;
}

Measurement measure_first_call(Workload& workload, const Point& point) {
  const Stopwatch watch;
  const Rig rig(workload, point);
  const double set_up_ms = 1e3 * watch.seconds();
  rig.trial().poison();
  Measurement result;
  result.samples.ms = {set_up_ms + rig.prepare_and_time_run()};
  result.verdict = rig.trial().verify();
  result.work = rig.trial().work();
  return result;
}

}  // namespace

Measurement measure(Workload& workload, const Point& point, const Sampling& sampling,
                    const std::string& name) {
  if (point.scope == Scope::first_call) return measure_first_call(workload, point);
  const bool on_gpu = point.variant->processor == Processor::gpu;
  if (on_gpu && point.scope == Scope::resident_cold) {
    gpu::evict_l2(nullptr);  // its filler is not the variant's memory
    device::synchronize(nullptr);
  }
  const double allocated_before = device::bytes_in_use();
  const double used_before = on_gpu ? gpu::own_bytes() : 0;

  const Rig rig(workload, point);
  Measurement result;
  result.by_events = rig.uses_events();
  result.samples = warm_up_and_sample(rig, point.scope, sampling, name);
  if (on_gpu) {
    result.gpu_mhz = gpu::megahertz(gpu::Clock::sm);
    result.device_memory = {{"allocated_bytes", device::bytes_in_use() - allocated_before},
                            {"driver_bytes", std::max(gpu::own_bytes() - used_before, 0.0)}};
  }
  result.verdict = rig.trial().verify();
  result.work = rig.trial().work();
  if (point.utilisation) result.utilisation = utilisation(rig, point.scope);
  return result;
}

Soak soak(Workload& workload, const Point& point, int frames) {
  const Rig rig(workload, point);
  Soak result;
  for (int tenth = 1, done = 0; tenth <= 10; ++tenth) {
    rig.trial().poison();
    for (; done < 1LL * frames * tenth / 10; ++done) rig.prepare_and_time_run();
    result.frames.push_back(done);
    result.host_bytes.push_back(cpu::resident_bytes());
    result.device_bytes.push_back(rig.on_gpu() ? gpu::own_bytes() : 0);
  }
  result.verdict = rig.trial().verify();
  result.flat = result.host_bytes.back() - result.host_bytes.front() <= kFlatBytes &&
                result.device_bytes.back() - result.device_bytes.front() <= kFlatBytes;
  return result;
}

}  // namespace voxpix::harness
