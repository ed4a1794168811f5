#include "runner/runner.hpp"

#include <voxpix/error.hpp>

#include "runner/machine/cpu.hpp"
#include "runner/machine/gpu.hpp"

namespace voxpix::harness {
namespace {

/// How much more than an empty call's the gap between the clocks may be. A larger one means that
/// work was left running where the inner clock does not look.
constexpr double kGapToleranceMs = 0.005;
constexpr double kGapToleranceShare = 0.01;

}  // namespace

Runner::Runner(const voxpix_variant& variant, const Request& request, const Language& language)
    : variant_(variant), request_(request), language_(language), last_seed_(request.seed) {
  // For a first call, all that touches the variant or CUDA is left to the clock.
  const bool sets_up_now = request.scope != Scope::first_call;
  if (sets_up_now) create_stream();
  arrays_.emplace(request.task, Owner::variant, on_gpu(), stream_.get());
  uses_events_ = arrays_->has_output_on_device();
  if (!sets_up_now) return;
  arrays_->prepare(next_seed());  // so that set-up sees no input that is timed
  create_instance();
  if (request.mode == Mode::timed) time_empty_calls();
}

void Runner::create_stream() {
  if (on_gpu() && !language_.uses_default_stream) stream_.reset(gpu::create_blocking_stream());
}

void Runner::create_instance() {
  instance_.emplace(
      variant_, request_.task, arrays_->views(),
      Execution{Backend::automatic, request_.threads, request_.tuning, stream_.get()});
  if (on_gpu()) gpu::wait_until_idle();
}

Runner::Reading Runner::read_clocks(const std::function<void()>& call) const {
  const Stopwatch outer;
  Reading reading;
  reading.inner_ms = uses_events_ ? gpu::time_on_stream(stream_.get(), call) : time_on_host(call);
  if (on_gpu()) gpu::wait_until_idle();
  reading.outer_ms = 1e3 * outer.seconds();
  return reading;
}

void Runner::time_empty_calls() {
  constexpr int kCalls = 25;
  const auto empty_call = [this] {
    if (language_.empty_call != nullptr) language_.empty_call(nullptr, &instance_->first_call());
    if (uses_events_) gpu::launch_empty_kernel(stream_.get());
  };
  std::vector<double> inner(kCalls), gaps(kCalls);
  for (int call = 0; call < kCalls; ++call) {
    const Reading reading = read_clocks(empty_call);
    inner[call] = reading.inner_ms;
    gaps[call] = reading.outer_ms - reading.inner_ms;
  }
  empty_ = {median(inner), median(inner) + median(gaps)};
}

void Runner::start_run() {
  if (!task().is_sequence) return;
  create_instance();
  instance_->run(0, 1);
  if (on_gpu()) gpu::wait_until_idle();
}

void Runner::finish_run() {
  instance_->run(task().is_sequence ? 1 : 0, task().calls);
  if (on_gpu()) gpu::wait_until_idle();
}

/// One quick call is enough to go on, since a first may compile code and any may be disturbed.
void Runner::give_up_if_slow(double ms) {
  constexpr int kCalls = 4;
  if (request_.give_up_ms == 0 || slow_calls_ < 0) return;
  slow_calls_ = ms > request_.give_up_ms ? slow_calls_ + 1 : -1;
  if (slow_calls_ == kCalls)
    throw Unavailable("it is far slower than another tuning that is right");
}

/// A step lasts until the GPU is idle, so that its work on the map counts.
Runner::Sample Runner::take_pass() {
  start_run();
  const double busy_before = cpu::busy_seconds();
  std::vector<double> steps;
  for (int step = 1; step < request_.task.calls; ++step) {
    steps.push_back(read_clocks([&] { instance_->run(step, step + 1); }).outer_ms);
    give_up_if_slow(steps.back());
  }
  const double cpu_ms = 1e3 * (cpu::busy_seconds() - busy_before) / steps.size();
  return {median(steps), false, cpu_ms, arrays_->examine(true), steps};
}

Runner::Sample Runner::sample(Seed seed, bool keeps_large,
                              const std::function<void()>& before_clock) {
  arrays_->prepare(seed);
  if (request_.task.is_sequence) return take_pass();
  if (request_.scope == Scope::resident_cold) {
    on_gpu() ? gpu::evict_l2(stream_.get())
             : cpu::evict_l2(request_.threads, request_.uses_library_threads);
    if (on_gpu()) gpu::wait_until_idle();
  }
  // Writing the input has left the driver's code and the GPU idle, which would slow the next
  // launch. Only a paced call is meant to pay for that.
  if (on_gpu() && instance_) {
    gpu::time_on_stream(stream_.get(), [this] { gpu::launch_empty_kernel(stream_.get()); });
  }
  if (before_clock) before_clock();

  const double busy_before = cpu::busy_seconds();
  const Reading reading = read_clocks([this] {
    if (!instance_) {
      create_stream();
      create_instance();
    }
    instance_->run();
  });
  const double cpu_ms = 1e3 * (cpu::busy_seconds() - busy_before);
  give_up_if_slow(reading.inner_ms);
  Evidence evidence = arrays_->examine(keeps_large);

  const double excess = (reading.outer_ms - reading.inner_ms) - (empty_.outer_ms - empty_.inner_ms);
  const bool left_work =
      on_gpu() && excess > kGapToleranceMs + kGapToleranceShare * reading.inner_ms;
  return {left_work ? reading.outer_ms : reading.inner_ms, uses_events_ && !left_work, cpu_ms,
          std::move(evidence)};
}

}  // namespace voxpix::harness
