#include "runner/measure.hpp"

#include <algorithm>
#include <random>
#include <thread>

#include <voxpix/error.hpp>

#include "runner/machine/cpu.hpp"
#include "runner/machine/gpu.hpp"
#include "runner/steady_load.hpp"

namespace voxpix::harness {
namespace {

constexpr double kWarmUpSeconds = 0.01;
constexpr int kUnrelatedInABatch = 2;

/// Sleeps for what is left of each tenth of a second, if the scope is `paced`.
std::function<void()> pacer(Scope scope) {
  if (scope != Scope::paced) return {};
  return [frame = std::make_shared<Stopwatch>()] {
    std::this_thread::sleep_for(std::chrono::duration<double>(kPaceSeconds - frame->seconds()));
    *frame = Stopwatch();
  };
}

/// Takes batches of timed samples, and keeps the evidence of the last.
class Batches {
 public:
  Batches(Runner& runner, const Request& request, Measurement& result)
      : runner_(runner),
        result_(result),
        threads_(request.threads),
        max_kept_(request.sampling.min_judged()),
        pace_(pacer(request.scope)) {}

  Samples take(int count, bool slips_in_unrelated) {
    result_.evidence.resize(1);
    const std::vector<bool> kept = choose(count, count_to_keep(count));
    const std::vector<bool> follows_unrelated =
        choose(count, slips_in_unrelated ? kUnrelatedInABatch : 0);
    int taken = 0, by_events = 0;
    double cpu_ms = 0;
    const auto usage = cpu::Usage::now();
    Samples samples = take_samples(count, [&] {
      if (follows_unrelated[taken]) {
        result_.evidence.push_back(runner_.sample(runner_.next_seed(true), true).evidence);
      }
      Runner::Sample sample = runner_.sample(runner_.next_seed(), kept[taken], pace_);
      sample.evidence.is_timed = true;
      result_.evidence.push_back(std::move(sample.evidence));
      // The GPU idles while a large output is copied, and would start the next sample slowly.
      if (kept[taken++] && runner_.on_gpu()) runner_.sample(runner_.next_seed(), false);
      by_events += sample.by_events ? 1 : 0;
      cpu_ms += sample.cpu_ms;
      return sample.ms;
    });
    result_.by_events = 2 * by_events > count;
    result_.conditions["cpu_ms"] = cpu_ms / count;
    result_.conditions["waiting_share"] = cpu::waiting_share(usage, cpu::Usage::now(), threads_);
    return samples;
  }

 private:
  int count_to_keep(int count) const {
    constexpr std::size_t kMaxKeptBytes = 256 << 20;
    const std::size_t bytes = runner_.arrays().large_bytes();
    return bytes == 0
               ? 0
               : std::min<int>(count, std::clamp<std::size_t>(kMaxKeptBytes / bytes, 3, max_kept_));
  }

  /// By chance that does not follow from the seeds.
  std::vector<bool> choose(int count, int chosen) {
    std::vector<bool> flags(count);
    std::fill_n(flags.begin(), std::min(chosen, count), true);
    std::shuffle(flags.begin(), flags.end(), random_);
    return flags;
  }

  Runner& runner_;
  Measurement& result_;
  int threads_;
  std::size_t max_kept_;
  std::function<void()> pace_;
  std::mt19937 random_{std::random_device()()};
};

void warm_up_and_sample(Runner& runner, const Request& request, Measurement& result) {
  const Stopwatch watch;
  const bool is_first_call = request.scope == Scope::first_call;
  result.samples = take_samples(1, [&] {
    Runner::Sample first = runner.sample(is_first_call ? runner.next_seed() : kBaseSeed, true);
    result.evidence = {std::move(first.evidence)};
    result.conditions["cpu_ms"] = first.cpu_ms;
    return first.ms;
  });
  double seconds_a_run = watch.seconds();
  const bool is_slow = request.only_sample_ms > 0 && result.samples.ms[0] >= request.only_sample_ms;
  if (is_slow) result.samples.stopped = "slow";
  result.evidence[0].is_timed = is_slow || is_first_call;
  if (is_first_call)
    result.evidence.insert(result.evidence.begin(), runner.sample(kBaseSeed, true).evidence);
  if (is_slow || is_first_call) return;

  // Where the first run may have loaded or compiled code, it says nothing about the next.
  if (request.only_sample_ms == 0 || seconds_a_run < 5 * kWarmUpSeconds) {
    seconds_a_run = keep_running([&] { runner.sample(runner.next_seed(), false); }, kWarmUpSeconds);
  }
  Batches batches(runner, request, result);
  const bool unrelated =
      request.task.has_unrelated_inputs() && seconds_a_run < request.sampling.budget_s;
  const auto take = [&](int count) { return batches.take(count, unrelated); };
  const double frames = request.sampling.paced_frames * std::min(kPaceSeconds / seconds_a_run, 1.0);
  result.samples = request.scope == Scope::paced
                       ? take(std::max(static_cast<int>(frames), 1))
                       : sample_to_precision(request.sampling, seconds_a_run, take);
  result.conditions["empty_call_ms"] = runner.empty_call_ms();
}

/// Whole passes, until there are enough samples or the budget is spent.
void sample_passes(Runner& runner, const Request& request, Measurement& result) {
  if (request.scope != Scope::resident && request.scope != Scope::end_to_end &&
      request.scope != Scope::pinned) {
    throw Unavailable("a sequence is timed only as resident, end_to_end or pinned");
  }
  result.evidence = {runner.sample(kBaseSeed, true).evidence};
  const Sampling& sampling = request.sampling;
  const Stopwatch watch;
  const auto usage = cpu::Usage::now();
  std::vector<double> steps;
  do {
    Runner::Sample pass = runner.sample(runner.next_seed(), true);
    steps.insert(steps.end(), pass.steps_ms.begin(), pass.steps_ms.end());
    pass.evidence.is_timed = true;
    result.evidence.push_back(std::move(pass.evidence));
    result.conditions["cpu_ms"] = pass.cpu_ms;
  } while (watch.seconds() < sampling.budget_s && steps.size() < sampling.max_samples);
  result.conditions["waiting_share"] =
      cpu::waiting_share(usage, cpu::Usage::now(), request.threads);
  result.conditions["empty_call_ms"] = runner.empty_call_ms();
  auto next = steps.begin();
  result.samples = take_samples(steps.size(), [&] { return *next++; });
}

void check(Runner& runner, const Request& request, Measurement& result) {
  result.evidence.push_back(runner.sample(kBaseSeed, true).evidence);
  for (int index = 0; index < request.count; ++index) {
    const bool unrelated = index == 1 && request.task.has_unrelated_inputs();
    result.evidence.push_back(runner.sample(runner.next_seed(unrelated), true).evidence);
  }
}

void soak(Runner& runner, const Request& request, Measurement& result) {
  result.evidence.push_back(runner.sample(kBaseSeed, true).evidence);
  Evidence last;
  for (int tenth = 1, done = 0; tenth <= 10; ++tenth) {
    for (; done < 1LL * request.count * tenth / 10; done += request.task.samples_a_run()) {
      last = runner.sample(runner.next_seed(), true).evidence;
    }
    result.soak["frames"].push_back(done);
    result.soak["host_bytes"].push_back(cpu::resident_bytes());
    result.soak["device_bytes"].push_back(runner.on_gpu() ? gpu::own_bytes() : 0);
  }
  result.evidence.push_back(std::move(last));
}

}  // namespace

Measurement measure(const voxpix_variant& variant, const Request& request,
                    const Language& language) {
  const bool counts_memory = (variant.flags & VOXPIX_GPU) != 0 && request.mode == Mode::timed &&
                             request.scope != Scope::first_call;
  if (counts_memory) {
    // Neither the context nor the filler is the variant's memory.
    if (request.scope == Scope::resident_cold) gpu::evict_l2(nullptr);
    gpu::wait_until_idle();
  }
  const double allocated_before = device::bytes_in_use();
  const double used_before = counts_memory ? gpu::own_bytes() : 0;

  Runner runner(variant, request, language);
  Measurement result;
  if (request.mode == Mode::check || request.mode == Mode::trace) check(runner, request, result);
  if (request.mode == Mode::soak) soak(runner, request, result);
  if (request.mode == Mode::timed) {
    (request.task.is_sequence ? sample_passes : warm_up_and_sample)(runner, request, result);
  }
  if (counts_memory) {
    if (const auto clock = gpu::megahertz(gpu::Clock::sm)) result.conditions["gpu_mhz"] = *clock;
    const double bases = runner.arrays().base_bytes_on_device();
    result.device_memory = {
        {"allocated_bytes", device::bytes_in_use() - allocated_before - bases},
        {"driver_bytes", std::max(gpu::own_bytes() - used_before - bases, 0.0)}};
  }
  if (request.utilisation) result.utilisation = measure_utilisation(runner, pacer(request.scope));
  if (request.energy_s > 0) result.energy = measure_energy(runner, request.energy_s);
  if (request.mode == Mode::trace) result.stages = measure_stages(runner);
  result.reported = runner.instance().finish();
  return result;
}

}  // namespace voxpix::harness
