#pragma once

#include <cstddef>
#include <vector>

#include "engines.hpp"
#include "studies/partition.hpp"

// Engines that exist to be compared with `cuda`. Only the harness links them.
namespace voxpix::detail {

/// An engine that gives each of several GPUs a share of a cloud on the host.
class Splitting {
 public:
  virtual ~Splitting() = default;
  /// The points in each share of the last cloud.
  const std::vector<std::size_t>& loads() const { return partition_.loads(); }

 protected:
  Partition partition_;
};

}  // namespace voxpix::detail

namespace voxpix::add::detail {
/// `cuda`'s kernel between one upload and one download of the whole cloud.
EngineFactory make_cuda_no_overlap;
std::unique_ptr<Engine> make_cuda_split(const Parameters&, const Execution&,
                                        const voxpix::detail::Split&);
}  // namespace voxpix::add::detail

namespace voxpix::edge::detail {
/// `cuda` with the textbook shared-memory tile kernel in place of the tuned one.
EngineFactory make_cuda_tile;
}  // namespace voxpix::edge::detail

namespace voxpix::ndt::detail {
/// `cuda`, reading its map through texture objects.
EngineFactory make_cuda_texture;
/// `cuda`'s kernel on each share of the source, with the optimiser on the host.
Engine make_cuda_split(const Parameters&, const Execution&, const voxpix::detail::Split&);
}  // namespace voxpix::ndt::detail
