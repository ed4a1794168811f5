#include "cpu/threads.hpp"

#include <linux/futex.h>
#include <omp.h>
#include <sched.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <climits>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include <hwy/cache_control.h>

#include "common/checks.hpp"
#include "common/float_environment.hpp"
#include "common/fork_count.hpp"

namespace voxpix::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Waking a thread takes longer than one of NDT's iterations, so helpers stay awake for a while.
Clock::duration time_to_stay_awake() {
  const char* policy = std::getenv("OMP_WAIT_POLICY");
  const bool passive = policy != nullptr && strcasecmp(policy, "passive") == 0;
  return std::chrono::milliseconds(passive ? 0 : 3);
}

/// Returns false if `limit` passes first. It soon offers the core to others, in case all are busy.
template <class Condition>
bool spin_until(Condition holds, Clock::duration limit = Clock::duration::max()) {
  constexpr int kLooksATurn = 256;
  for (const auto start = Clock::now(); Clock::now() - start < limit; sched_yield()) {
    for (int look = 0; look < kLooksATurn; ++look) {
      if (holds()) return true;
      hwy::Pause();
    }
  }
  return false;
}

/// One thread's helpers. Helper i is offered part i + 1. The owner takes back any offer that is
/// still open when its own part is done, so a helper that is asleep or has no core delays nothing.
class ThreadPool {
 public:
  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    closing_ = true;
    wake_sleepers();
    for (const auto& helper : helpers_) helper->thread.join();
  }

  bool is_inherited() const { return forks_ != fork_count(); }

  void start(int helpers) {
    if (helpers <= requested_) return;
    helpers_.reserve(helpers);
    try {
      while (static_cast<int>(helpers_.size()) < helpers) {
        auto helper = std::make_unique<Helper>();
        const int part = static_cast<int>(helpers_.size()) + 1;
        helper->thread = std::thread(&ThreadPool::serve, this, std::ref(*helper), part);
        helpers_.push_back(std::move(helper));
      }
      // NOLINTNEXTLINE(bugprone-empty-catch): fewer threads give the same result
    } catch (const std::system_error&) {
    }
    requested_ = helpers;
  }

  void run(int parts, void (*work)(const void*, int) noexcept, const void* context) {
    work_ = work;
    context_ = context;
    const int offers = std::min(parts - 1, static_cast<int>(helpers_.size()));
    const std::uint64_t offered = ++jobs_ * kStates + kOffered;
    for (int index = 0; index < offers; ++index) {
      helpers_[index]->state.store(offered, std::memory_order_release);
    }
    std::atomic_thread_fence(std::memory_order_seq_cst);  // pairs with a helper's falling asleep
    const auto sleeps = [](const auto& helper) { return helper->asleep.load(); };
    if (std::any_of(helpers_.begin(), helpers_.begin() + offers, sleeps)) wake_sleepers();

    work(context, 0);
    for (int part = offers + 1; part < parts; ++part) work(context, part);
    for (int index = offers; index-- > 0;) take_offer(*helpers_[index], index + 1);
    for (int index = 0; index < offers; ++index) {
      spin_until([&] { return helpers_[index]->state % kStates == kDone; });
    }
  }

 private:
  enum State { kOffered, kTaken, kDone, kStates };

  struct alignas(128) Helper {
    std::atomic<std::uint64_t> state{kDone};  // the job's number times kStates, plus its State
    std::atomic<bool> asleep{false};
    std::thread thread;
  };

  void take_offer(Helper& helper, int part) const {
    std::uint64_t state = helper.state;
    if (state % kStates != kOffered) return;
    if (!helper.state.compare_exchange_strong(state, state + kTaken)) return;
    work_(context_, part);
    helper.state.store(state + kDone, std::memory_order_release);
  }

  void serve(Helper& helper, int part) {
    const DefaultFloatEnvironment floats;
    use_all_of_openmps_cores();
    for (std::uint64_t last_job = 0; !closing_;) {
      const auto has_news = [&] { return helper.state / kStates != last_job || closing_; };
      if (!spin_until(has_news, awake_)) {
        helper.asleep = true;
        for (int alarms = alarms_; !has_news(); alarms = alarms_) {
          syscall(SYS_futex, &alarms_, FUTEX_WAIT_PRIVATE, alarms, nullptr);
        }
        helper.asleep = false;
      }
      last_job = helper.state / kStates;
      take_offer(helper, part);
    }
  }

  void wake_sleepers() {
    ++alarms_;
    syscall(SYS_futex, &alarms_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  const int forks_ = fork_count();
  const Clock::duration awake_ = time_to_stay_awake();
  std::atomic<bool> closing_{false};
  std::atomic<int> alarms_{0};
  std::vector<std::unique_ptr<Helper>> helpers_;
  int requested_ = 0;
  // On a cache line of their own, as the helpers keep reading `closing_`.
  alignas(128) std::uint64_t jobs_ = 0;
  void (*work_)(const void*, int) noexcept = nullptr;
  const void* context_ = nullptr;
};

/// A plain pointer, so that a call from a static object's destructor still finds it valid.
thread_local ThreadPool* own_pool = nullptr;

/// A pool that came through fork() has no threads to join, and is left as it is.
struct PoolCloser {
  ~PoolCloser() {
    if (own_pool != nullptr && !own_pool->is_inherited()) delete own_pool;
    own_pool = nullptr;
  }
};

ThreadPool& pool_with(int helpers) {
  thread_local const PoolCloser closer;
  if (own_pool == nullptr || own_pool->is_inherited()) own_pool = new ThreadPool;
  own_pool->start(helpers);
  return *own_pool;
}

/// Inside a caller's own parallel region the cores are taken, unless it has asked for nesting.
bool may_use(int threads) {
  return threads > 1 && omp_get_active_level() < omp_get_max_active_levels();
}

}  // namespace

void use_all_of_openmps_cores() {
  if (omp_get_proc_bind() == omp_proc_bind_false) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    int ids[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) return;
    omp_get_place_proc_ids(place, ids);
    for (int index = 0; index < count; ++index) CPU_SET(ids[index], &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

int thread_count(const Execution& execution) {
  if (execution.threads > 0) return execution.threads;
  return std::min({omp_get_max_threads(), omp_get_thread_limit(), kMaxThreads});
}

void start_threads(int threads) {
  if (may_use(threads)) pool_with(threads - 1);
}

void run_parts(int parts, int threads, void (*work)(const void*, int) noexcept,
               const void* context) {
  if (parts > 0 && may_use(threads)) return pool_with(threads - 1).run(parts, work, context);
  for (int part = 0; part < parts; ++part) work(context, part);
}

}  // namespace voxpix::detail
