#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include <voxpix/edge_types.hpp>
#include <voxpix/execution.hpp>

#include "common/checks.hpp"

namespace voxpix::edge::detail {

constexpr std::uint8_t kEdge = 255;

/// The views of one call.
template <class Pixel>
struct Job {
  ImageView<const Pixel> image;
  ImageView<std::uint8_t> edges;
  GradientMaps maps{};

  bool wants_maps() const {
    return maps.magnitude.data != nullptr || maps.direction.data != nullptr ||
           maps.dx.data != nullptr || maps.dy.data != nullptr;
  }
};

using AnyJob = std::variant<Job<std::uint8_t>, Job<std::uint16_t>, Job<Colour<std::uint8_t>>,
                            Job<Colour<std::uint16_t>>>;

/// One way of finding edges. Its parameters and jobs have passed the checks below.
class Engine {
 public:
  explicit Engine(const Parameters& parameters) : parameters_(parameters) {}
  virtual ~Engine() = default;
  virtual void detect(const AnyJob& job) = 0;
  virtual void reserve(const voxpix::detail::ImageSize& /*size*/) {}
  virtual void set_stream(Stream /*stream*/) {}

  void set_thresholds(double low, std::optional<double> high) {
    parameters_ = {low, high, parameters_.norm, parameters_.blur};
  }

 protected:
  Parameters parameters_;
};

using EngineFactory = std::unique_ptr<Engine>(const Parameters&, const Execution&);

/// The base of an engine that has one template `run(job)` for every type of pixel.
template <class Derived>
class EngineFor : public Engine {
 public:
  using Engine::Engine;
  void detect(const AnyJob& any) final {
    std::visit([this](const auto& job) { static_cast<Derived*>(this)->run(job); }, any);
  }
};

// Each check throws InvalidArgument, naming the parameter or the view.
void check_parameters(const Parameters& parameters);

/// The limits that keep indices within 32 bits.
void check_size(int width, int height, int frames);

void check_job(const AnyJob& job);

/// For engines that cannot reach device memory.
void check_job_on_host(const AnyJob& job);

}  // namespace voxpix::edge::detail
