#include <voxpix/edge.hpp>

#include <array>
#include <cmath>
#include <string>

#include "common/checks.hpp"
#include "common/float_environment.hpp"
#include "edge/engine.hpp"

namespace voxpix::edge {
namespace detail {
namespace {

using voxpix::detail::ImageLayout;

struct NamedView {
  const char* name;
  ImageLayout layout;
  bool used;
};

/// The image comes first.
std::array<NamedView, 6> views_of(const AnyJob& any) {
  const auto of_job = [](const auto& job) -> std::array<NamedView, 6> {
    const auto optional = [](const char* name, const auto& map) {
      return NamedView{name, map, map.data != nullptr};
    };
    return {{{"image", job.image, true},
             {"edges", job.edges, true},
             optional("magnitude", job.maps.magnitude),
             optional("direction", job.maps.direction),
             optional("dx", job.maps.dx),
             optional("dy", job.maps.dy)}};
  };
  return std::visit(of_job, any);
}

}  // namespace

void check_parameters(const Parameters& parameters) {
  if (std::isnan(parameters.low)) throw InvalidArgument("the low threshold is NaN");
  if (std::isnan(parameters.high.value_or(0))) throw InvalidArgument("the high threshold is NaN");
  voxpix::detail::check_enum(parameters.norm, Norm::l2, "norm");
  if (const int blur = parameters.blur; blur != 0 && blur != 3 && blur != 5 && blur != 7) {
    throw InvalidArgument("blur must be 3, 5 or 7, or 0 for none, not " + std::to_string(blur));
  }
}

void check_size(int width, int height, int frames) {
  constexpr int kMaxWidth = 1 << 24;
  if (width > kMaxWidth || std::ceil(width / 64.0) * 64 * height * frames > 0x1p31) {
    throw InvalidArgument(
        "image: one call takes rows of up to 2^24 pixels, and 2^31 pixels in all, counting each "
        "row as a multiple of 64");
  }
}

void check_job(const AnyJob& job) {
  const auto views = views_of(job);
  const auto& image = views[0].layout.bytes;
  check_size(image.width, image.height, image.frames);
  for (auto view = views.begin(); view != views.end(); ++view) {
    if (!view->used) continue;
    voxpix::detail::check_image(view->layout, view->name);
    const auto& size = view->layout.bytes;
    if (size.width != image.width || size.height != image.height || size.frames != image.frames) {
      throw InvalidArgument(std::string(view->name) +
                            ": the width, height and frames must be the image's");
    }
    for (auto other = views.begin(); other != view; ++other) {
      if (!other->used) continue;
      voxpix::detail::check_disjoint(other->layout, other->name, view->layout, view->name);
    }
  }
}

void check_job_on_host(const AnyJob& job) {
  for (const NamedView& view : views_of(job)) {
    if (view.used) voxpix::detail::check_on_host(view.layout.bytes.memory, view.name);
  }
}

}  // namespace detail

namespace {

template <class Pixel>
void check_and_detect(detail::Engine& engine, const detail::Job<Pixel>& job) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  const detail::AnyJob any = job;
  detail::check_job(any);
  engine.detect(any);
}

}  // namespace

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

void Detector::detect(ImageView<const std::uint8_t> image, ImageView<std::uint8_t> edges,
                      const GradientMaps& maps) {
  check_and_detect<std::uint8_t>(*engine_, {image, edges, maps});
}

void Detector::detect(ImageView<const std::uint16_t> image, ImageView<std::uint8_t> edges,
                      const GradientMaps& maps) {
  check_and_detect<std::uint16_t>(*engine_, {image, edges, maps});
}

void Detector::detect(ImageView<const Colour<std::uint8_t>> image, ImageView<std::uint8_t> edges,
                      const GradientMaps& maps) {
  check_and_detect<Colour<std::uint8_t>>(*engine_, {image, edges, maps});
}

void Detector::detect(ImageView<const Colour<std::uint16_t>> image, ImageView<std::uint8_t> edges,
                      const GradientMaps& maps) {
  check_and_detect<Colour<std::uint16_t>>(*engine_, {image, edges, maps});
}

void Detector::set_thresholds(double low, std::optional<double> high) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  detail::check_parameters({low, high});
  engine_->set_thresholds(low, high);
}

void Detector::reserve(int width, int height, int frames, Memory memory) {
  const voxpix::detail::DefaultFloatEnvironment floats;
  voxpix::detail::check_image_size({width, height, frames, memory}, "image");
  detail::check_size(width, height, frames);
  engine_->reserve({width, height, frames, memory});
}

void Detector::set_stream(Stream stream) {
  engine_->set_stream(stream);
  execution_.stream = stream;
}

}  // namespace voxpix::edge
