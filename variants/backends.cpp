#include <voxpix/add.hpp>
#include <voxpix/edge.hpp>
#include <voxpix/lcm.hpp>
#include <voxpix/ndt.hpp>
#include <voxpix/voxel_filter.hpp>

#include "common/float_environment.hpp"
#include "cpu/threads.hpp"
#include "device/runtime.hpp"
#include "engines.hpp"
#include "ndt/map_file.hpp"
#include "ndt/tracking.hpp"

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
  const Execution chosen = settled(execution);
  return choose(chosen, make_reference, make_cpu, make_cuda)(parameters, chosen);
}

std::unique_ptr<lcm::detail::Engine> make_lcm(const lcm::Parameters& parameters,
                                              const Execution& execution) {
  using namespace lcm::detail;
  if (parameters.method == lcm::Method::cfar) {
    return choose(execution, make_reference_cfar, make_cpu_cfar, make_cuda_cfar)(parameters,
                                                                                 execution);
  }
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
    : Registration(make_ndt(parameters, execution)) {}

ndt::VoxelFilter::VoxelFilter(double leaf, const Execution& execution)
    : VoxelFilter(leaf, make_ndt({}, execution)) {}

ndt::Map::Map(const Parameters& parameters, const Execution& execution)
    : Map(make_ndt(parameters, execution)) {}

ndt::Map ndt::Map::load(const std::filesystem::path& file, const Execution& execution) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  const detail::MapFile contents = detail::read_map(file);
  return {make_ndt(contents.parameters, execution), contents};
}

ndt::Tracker::Tracker(const TrackerParameters& parameters, const Execution& execution)
    : tracking_(std::make_unique<detail::Tracking>(make_ndt, nullptr, parameters, execution)) {}

ndt::Tracker::Tracker(std::shared_ptr<const Map> map, const TrackerParameters& parameters,
                      const std::optional<Execution>& execution) {
  if (map == nullptr) throw InvalidArgument("map: the pointer is null");
  const Execution chosen = execution.value_or(map->execution());
  tracking_ = std::make_unique<detail::Tracking>(make_ndt, std::move(map), parameters, chosen);
}

}  // namespace voxpix
