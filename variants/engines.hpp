#pragma once

#include "add/engine.hpp"
#include "edge/engine.hpp"
#include "lcm/engine.hpp"
#include "ndt/engine.hpp"

// Each algorithm's engines. The plain ports, `thrust` and `pcl_gpu`, are no part of the library:
// only the harness links them.
namespace voxpix::add::detail {
EngineFactory make_reference, make_cpu, make_cuda, make_thrust, make_pcl_gpu;
}
namespace voxpix::edge::detail {
EngineFactory make_reference, make_cpu, make_cuda, make_thrust, make_pcl_gpu;
}
namespace voxpix::lcm::detail {
EngineFactory make_reference, make_cpu, make_cuda, make_thrust, make_pcl_gpu;
EngineFactory make_reference_cfar, make_cpu_cfar, make_cuda_cfar;
}  // namespace voxpix::lcm::detail
namespace voxpix::ndt::detail {
EngineFactory make_reference, make_cpu, make_cuda, make_thrust, make_pcl_gpu;
}
