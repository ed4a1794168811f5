// Highway compiles this file once for each instruction set.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runner/machine/arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runner/machine/ceilings.hpp"

HWY_BEFORE_NAMESPACE();
namespace voxpix::harness::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Each argument is an independent chain; ten cover the latency of two multiply-add units.
template <class... Chains>
double multiply_add(Chains... chains) {
  constexpr int kSteps = 1'000'000;
  const hn::ScalableTag<float> floats;
  const auto half = hn::Set(floats, 0.5F);
  for (int step = 0; step < kSteps; ++step) ((chains = hn::MulAdd(chains, half, half)), ...);
  [[maybe_unused]] const volatile float sink = (hn::GetLane(hn::SumOfLanes(floats, chains)) + ...);
  return 2.0 * kSteps * sizeof...(chains) * hn::Lanes(floats);
}

double arithmetic() {
  const volatile float opaque = 2;  // or the compiler would fold the chains into one
  const hn::ScalableTag<float> floats;
  return multiply_add(hn::Set(floats, opaque), hn::Set(floats, opaque), hn::Set(floats, opaque),
                      hn::Set(floats, opaque), hn::Set(floats, opaque), hn::Set(floats, opaque),
                      hn::Set(floats, opaque), hn::Set(floats, opaque), hn::Set(floats, opaque),
                      hn::Set(floats, opaque));
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace voxpix::harness::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxpix::harness {

HWY_EXPORT(arithmetic);
HWY_EXPORT(target_name);

double run_cpu_arithmetic() { return HWY_DYNAMIC_DISPATCH(arithmetic)(); }
std::string widest_simd() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace voxpix::harness
#endif
