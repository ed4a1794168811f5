#pragma once

#include <cstdint>
#include <memory>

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
    return maps.magnitude.data != nullptr || maps.direction.data != nullptr;
  }
};

/// One way of finding edges. Its parameters and jobs have passed the checks below.
class Engine {
 public:
  explicit Engine(const Parameters& parameters) : parameters_(parameters) {}
  virtual ~Engine() = default;
  virtual void detect(const Job<std::uint8_t>& job) = 0;
  virtual void detect(const Job<std::uint16_t>& job) = 0;
  virtual void reserve(const voxpix::detail::ImageSize& /*size*/) {}
  virtual void set_stream(Stream /*stream*/) {}

  void set_thresholds(double low, std::optional<double> high) {
    parameters_ = {low, high, parameters_.norm};
  }

 protected:
  Parameters parameters_;
};

using EngineFactory = std::unique_ptr<Engine>(const Parameters&, const Execution&);

/// The base of an engine that has one template `run(job)` for both types of pixel.
template <class Derived>
class EngineFor : public Engine {
 public:
  using Engine::Engine;
  void detect(const Job<std::uint8_t>& job) final { static_cast<Derived*>(this)->run(job); }
  void detect(const Job<std::uint16_t>& job) final { static_cast<Derived*>(this)->run(job); }
};

// Each check throws InvalidArgument, naming the parameter or the view.
void check_parameters(const Parameters& parameters);

/// The limits that keep indices within 32 bits.
void check_size(int width, int height, int frames);

template <class Pixel>
void check_job(const Job<Pixel>& job);

/// For engines that cannot reach device memory.
template <class Pixel>
void check_job_on_host(const Job<Pixel>& job);

}  // namespace voxpix::edge::detail
