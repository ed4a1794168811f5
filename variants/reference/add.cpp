#include <cmath>

#include "common/checks.hpp"
#include "engines.hpp"

namespace voxpix::add::detail {
namespace {

class Reference : public Engine {
 public:
  explicit Reference(const Parameters& parameters) : parameters_(parameters) {}

  // A double has over twice a float's digits, so rounding the sum twice is as good as once.
  void apply(MutablePointView points) override {
    voxpix::detail::check_on_host(points.memory, "points");
    for (std::size_t index = 0; index < points.size; ++index) {
      for (int axis = 0; axis < 3; ++axis) {
        float& coordinate = points[index][axis];
        if (std::isnan(coordinate)) continue;
        coordinate = static_cast<float>(double{coordinate} + double{parameters_.offset[axis]});
      }
    }
  }

 private:
  Parameters parameters_;
};

}  // namespace

std::unique_ptr<Engine> make_reference(const Parameters& parameters, const Execution&) {
  return std::make_unique<Reference>(parameters);
}

}  // namespace voxpix::add::detail
