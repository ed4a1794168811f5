#include <pthread.h>
#include <unistd.h>

#include <cfenv>
#include <future>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "library/algorithms.hpp"

// The state that a caller's process and thread may be in.
namespace voxpix::test {
namespace {

using testing::ExitedWithCode;

constexpr int kScale = 20;  // large enough for every algorithm to use its threads
constexpr Execution kThreaded{Backend::cpu, 3};

[[noreturn]] void exit_with(bool passed) { std::_Exit(passed ? 0 : 1); }

TEST(Fork, TheChildComputesWithOldObjectsAndNew) {
  AllAlgorithms parents(kThreaded, kScale);
  const auto expected = parents.run();
  const auto in_child = [&] {
    alarm(120);
    exit_with(parents.run() == expected && AllAlgorithms(kThreaded, kScale).run() == expected);
  };
  EXPECT_EXIT(in_child(), ExitedWithCode(0), "");
  EXPECT_EQ(parents.run(), expected);
}

TEST(Fork, TheChildOfAGpusUserGetsTheCpuOrAClearError) {
  if (!device::available()) GTEST_SKIP() << device::unavailable_reason();
  auto parents = std::make_unique<AllAlgorithms>(Execution{Backend::cuda});
  const auto expected = parents->run();
  const auto in_child = [&] {
    try {
      parents->run();
    } catch (const Unavailable& error) {
      std::cerr << error.what();
      parents.reset();
      exit_with(add::Adder().execution().backend == Backend::cpu);
    }
  };
  EXPECT_EXIT(in_child(), ExitedWithCode(0), "child of fork");
  EXPECT_EQ(parents->run(), expected);
}

TEST(Threads, ThoseThatCannotStartAreDoneWithout) {
  const auto expected = AllAlgorithms(kThreaded, kScale).run();
  const auto in_child = [&] {
    pthread_attr_t huge_stack;
    pthread_attr_init(&huge_stack);
    pthread_attr_setstacksize(&huge_stack, std::size_t{1} << 50);
    pthread_setattr_default_np(&huge_stack);
    try {
      std::thread([] {}).join();
    } catch (const std::system_error&) {
      exit_with(AllAlgorithms(kThreaded, kScale).run() == expected);
    }
  };
  EXPECT_EXIT(in_child(), ExitedWithCode(0), "");
}

TEST(Threads, CallersOnManyThreadsAndInOpenMpGetTheSameResults) {
  const auto run = [] { return AllAlgorithms(kThreaded, kScale).run(); };
  auto other = std::async(std::launch::async, run);
  const auto expected = run();
  EXPECT_EQ(other.get(), expected);
  int agreeing = 0;
#pragma omp parallel for num_threads(2) reduction(+ : agreeing)
  for (int call = 0; call < 2; ++call) agreeing += run() == expected ? 1 : 0;
  EXPECT_EQ(agreeing, 2);
}

ON_CPU_AND_CUDA(FloatEnvironment);

TEST_P(FloatEnvironment, ChangesNoResultAndIsLeftAsItWas) {
  const auto expected = AllAlgorithms(execution(), kScale).run();
  AllAlgorithms all(execution(), kScale);
  // A new thread, so that the library's helpers also start from this environment.
  const auto found = std::async(std::launch::async, [&] {
                       std::fesetround(FE_UPWARD);
                       std::feclearexcept(FE_ALL_EXCEPT);
                       feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __SSE__
                       _mm_setcsr(_mm_getcsr() | 0x8040);  // flush denormals to zero, in and out
#endif
                       const int traps = fegetexcept();
                       const auto results = all.run();
                       return std::tuple(results, std::fegetround(), fegetexcept() == traps);
                     }).get();
  EXPECT_EQ(found, std::tuple(expected, FE_UPWARD, true));
}

}  // namespace
}  // namespace voxpix::test
