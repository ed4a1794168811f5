#pragma once

#include <cfenv>

namespace voxpix::detail {

/// Until the end of the scope, the thread rounds to nearest, keeps denormals and traps nothing,
/// whatever its caller has set. Every public call that computes starts with one.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace voxpix::detail
