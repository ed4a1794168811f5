#include <voxpix/add.hpp>
#include <voxpix/edge.hpp>
#include <voxpix/lcm.hpp>
#include <voxpix/ndt.hpp>

#include "common/float_environment.hpp"
#include "cpu/threads.hpp"
#include "device/runtime.hpp"
#include "engines.hpp"

// The public classes' constructors: the one place where an algorithm meets its variants.
namespace voxpix {
namespace {

/// Checks `execution`, and settles all that it leaves open.
Execution settled(Execution execution) {
  detail::check_execution(execution);
  execution.threads = detail::thread_count(execution);
  if (execution.backend == Backend::reference || execution.backend == Backend::cpu) {
    return execution;
  }
  const std::string reason = device::unavailable_reason(execution.device);
  if (!reason.empty() && execution.backend == Backend::cuda) {
    throw Unavailable("cuda is unavailable: " + reason);
  }
  execution.backend = reason.empty() ? Backend::cuda : Backend::cpu;
  if (reason.empty() && execution.device < 0) execution.device = device::current_device();
  return execution;
}

template <class Factory>
Factory* choose(const Execution& execution, Factory* reference, Factory* cpu, Factory* cuda) {
  if (execution.backend == Backend::reference) return reference;
  return execution.backend == Backend::cuda ? cuda : cpu;
}

ndt::detail::Engine make_ndt(const ndt::Parameters& parameters, const Execution& execution) {
  using namespace ndt::detail;
  const detail::DefaultFloatEnvironment floats;
  return choose(execution, make_reference, make_cpu, make_cuda)(parameters, execution);
}

std::unique_ptr<lcm::detail::Engine> make_lcm(const lcm::Parameters& parameters,
                                              const Execution& execution) {
  using namespace lcm::detail;
  return choose(execution, make_reference, make_cpu, make_cuda)(parameters, execution);
}

}  // namespace

void wait(const Execution& execution) {
  if (execution.backend == Backend::cuda) device::synchronize(execution.stream, execution.device);
}

add::Adder::Adder(const Parameters& parameters, const Execution& execution) {
  using namespace add::detail;
  const voxpix::detail::DefaultFloatEnvironment floats;
  check_parameters(parameters);
  execution_ = settled(execution);
  engine_ = choose(execution_, make_reference, make_cpu, make_cuda)(parameters, execution_);
}

edge::Detector::Detector(const Parameters& parameters, const Execution& execution) {
  using namespace edge::detail;
  const voxpix::detail::DefaultFloatEnvironment floats;
  check_parameters(parameters);
  execution_ = settled(execution);
  engine_ = choose(execution_, make_reference, make_cpu, make_cuda)(parameters, execution_);
}

lcm::Detector::Detector(const Parameters& parameters, const Execution& execution)
    : Detector(parameters, settled(execution), make_lcm) {}

ndt::Registration::Registration(const Parameters& parameters, const Execution& execution)
    : Registration(make_ndt(parameters, settled(execution))) {}

}  // namespace voxpix
