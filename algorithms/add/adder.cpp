#include <voxpix/add.hpp>

#include <cmath>

#include "add/engine.hpp"
#include "common/checks.hpp"
#include "common/float_environment.hpp"

namespace voxpix::add {

void detail::check_parameters(const Parameters& parameters) {
  for (const float offset : parameters.offset) {
    if (!std::isfinite(offset)) {
      throw InvalidArgument("the offset must be finite, not " +
                            voxpix::detail::number_text(offset));
    }
  }
}

Adder::Adder(Adder&&) noexcept = default;
Adder& Adder::operator=(Adder&&) noexcept = default;
Adder::~Adder() = default;

void Adder::apply(MutablePointView points) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  voxpix::detail::check_points(points, "points");
  engine_->apply(points);
}

void Adder::reserve(std::size_t points, std::size_t stride) {
  voxpix::detail::check_cloud_size(points, stride, "points");
  if (points > 0) engine_->reserve(points, stride);
}

void Adder::set_stream(Stream stream) {
  engine_->set_stream(stream);
  execution_.stream = stream;
}

}  // namespace voxpix::add
