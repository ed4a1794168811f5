#pragma once

#include <memory>

#include <voxpix/add_types.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/point_view.hpp>

namespace voxpix::add::detail {

class Engine {
 public:
  virtual ~Engine() = default;
  /// The view is valid, and may be empty.
  virtual void apply(MutablePointView points) = 0;
  virtual void reserve(std::size_t /*points*/, std::size_t /*stride*/) {}
  virtual void set_stream(Stream /*stream*/) {}
};

using EngineFactory = std::unique_ptr<Engine>(const Parameters&, const Execution&);

/// Throws InvalidArgument.
void check_parameters(const Parameters& parameters);

}  // namespace voxpix::add::detail
