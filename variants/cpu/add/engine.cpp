#include <algorithm>

#include "common/checks.hpp"
#include "cpu/add/shift_points.hpp"
#include "cpu/threads.hpp"
#include "engines.hpp"

namespace voxpix::add::detail {
namespace {

constexpr std::size_t kPointsWorthAThread = 1 << 15;

class Cpu : public Engine {
 public:
  Cpu(const Parameters& parameters, int threads) : parameters_(parameters), threads_(threads) {}

  void apply(MutablePointView points) override {
    voxpix::detail::check_on_host(points.memory, "points");
    const auto parts =
        static_cast<int>(std::clamp<std::size_t>(points.size / kPointsWorthAThread, 1, threads_));
    voxpix::detail::parallel_parts(parts, threads_, [&](int part) {
      const auto [first, end] = voxpix::detail::share_of(points.size, part, parts);
      shift_points(points.slice(first, end - first), parameters_);
    });
  }

  void reserve(std::size_t /*points*/, std::size_t /*stride*/) override {
    voxpix::detail::start_threads(threads_);
  }

 private:
  Parameters parameters_;
  int threads_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<Cpu>(parameters, voxpix::detail::thread_count(execution));
}

}  // namespace voxpix::add::detail
