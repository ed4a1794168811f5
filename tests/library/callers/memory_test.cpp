#include <atomic>
#include <cstdlib>
#include <new>

#include "library/algorithms.hpp"

namespace {

std::atomic<long> allocations{0};
std::atomic<long> failing_allocation{-1};

void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
  void* pointer = nullptr;
  if (allocations++ == failing_allocation || posix_memalign(&pointer, alignment, bytes) != 0) {
    throw std::bad_alloc();
  }
  return pointer;
}

}  // namespace

// Never inlined, or GCC would take `free` for a mismatch with `new`.
#define REPLACES_OWN __attribute__((noinline))
REPLACES_OWN void* operator new(std::size_t bytes) { return allocate(bytes); }
REPLACES_OWN void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, std::max(static_cast<std::size_t>(alignment), sizeof(void*)));
}
REPLACES_OWN void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes);
}
REPLACES_OWN void operator delete(void* pointer) noexcept { std::free(pointer); }
REPLACES_OWN void operator delete(void* pointer, std::size_t) noexcept { std::free(pointer); }
REPLACES_OWN void operator delete(void* pointer, std::align_val_t) noexcept { std::free(pointer); }
REPLACES_OWN void operator delete(void* pointer, std::size_t, std::align_val_t) noexcept {
  std::free(pointer);
}

namespace voxpix::test {
namespace {

ON_CPU_AND_CUDA(Allocation);

/// On the host, and the change on the device.
template <class Work>
std::pair<long, std::size_t> allocated_by(Work work) {
  const long before = allocations;
  const std::size_t device_before = device::bytes_in_use();
  work();
  return {allocations - before, device::bytes_in_use() - device_before};
}

constexpr std::pair<long, std::size_t> kNothing{0, 0};

TEST_P(Allocation, EndsAfterTheFirstFewInputsThoughTheirSizeVariesByAFifth) {
  for (const int scale : {3, 14}) {
    AllAlgorithms all({GetParam(), 7}, scale);
    for (const int percent : {81, 80}) all.run(percent);
    const auto stream_of_inputs = [&] {
      for (const int percent : {100, 87, 113, 120, 80, 119}) all.run(percent);
    };
    EXPECT_EQ(allocated_by(stream_of_inputs), kNothing) << "at scale " << scale;
  }
}

TEST_P(Allocation, IsAllDoneByReserve) {
  AllAlgorithms all({GetParam(), 7}, 5);
  all.reserve(300);
  const auto inputs_of_any_size = [&] {
    for (const int percent : {1, 300, 30}) all.run(percent);
  };
  EXPECT_EQ(allocated_by(inputs_of_any_size), kNothing);
}

TEST_P(Allocation, DoesNotFollowABatchsLength) {
  const std::vector<std::uint8_t> pixels = random_values<std::uint8_t>(96 * 96 * 12, 256);
  lcm::Detector detector({lcm::Method::mpcm, {3}, 7}, execution());
  const auto detect = [&](int frames) {
    const ImageView<const std::uint8_t> batch{pixels.data(), 96,     96,     96,
                                              Memory::host,  frames, 96 * 96};
    return detector.detect(batch).size();
  };
  detect(10);
  EXPECT_EQ(allocated_by([&] { EXPECT_EQ(detect(8) + detect(12) + detect(9), 29U); }), kNothing);
}

TEST(OutOfMemory, LeavesEveryObjectFitForTheNextCall) {
  const Execution execution{Backend::cpu, 1};
  const auto expected = AllAlgorithms(execution).run(300);
  int failures = 0;
  for (bool failed = true; failed; failures += failed ? 1 : 0) {
    AllAlgorithms all(execution);
    failing_allocation = allocations + failures;
    try {
      all.run(300);
      failed = false;
    } catch (const std::bad_alloc&) {
      failed = true;
    }
    failing_allocation = -1;
    ASSERT_EQ(all.run(300), expected) << "after allocation " << failures << " failed";
  }
  EXPECT_GT(failures, 30);
}

}  // namespace
}  // namespace voxpix::test
