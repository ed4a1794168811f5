#pragma once

#include <memory>

#include "add/engine.hpp"
#include "problems/variant.hpp"
#include "studies/partition.hpp"

namespace voxpix::harness {

struct AddSetup {
  add::Parameters parameters;
  Execution execution;
  detail::Split split{};
};

using AddFactory = std::unique_ptr<add::detail::Engine>(const AddSetup&);

const VariantTable<AddFactory>& add_variants();

/// An engine that is at its best on points in memory of its own kind.
class HostingAddEngine : public add::detail::Engine {
 public:
  /// Room on the host for a cloud like `points`. Throws Unavailable if it cannot take that cloud.
  virtual MutablePointView host(PointView points) = 0;
};

/// pcl::transformPointCloud.
AddFactory make_pcl_add;

/// `cuda` on managed memory, which only the `memory` axis selects.
AddFactory make_managed_add;

}  // namespace voxpix::harness
