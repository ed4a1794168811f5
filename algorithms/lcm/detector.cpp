#include <voxpix/lcm.hpp>

#include <algorithm>
#include <string>

#include "common/float_environment.hpp"
#include "lcm/formulas.hpp"
#include "lcm/grouping.hpp"
#include "lcm/packed_image.hpp"

namespace voxpix::lcm {

using voxpix::detail::check_disjoint;
using voxpix::detail::check_image;
using voxpix::detail::DefaultFloatEnvironment;
using voxpix::detail::ImageLayout;
using voxpix::detail::ImageSize;
using voxpix::detail::reserve_with_headroom;
using voxpix::detail::size_of;

namespace detail {

/// What the host needs between an engine's bit array and the targets.
struct Workspace {
  /// Leaves one detection for each frame. Those that a smaller batch leaves over keep their lists.
  void reserve(const ImageSize& size) {
    const auto frames = static_cast<std::size_t>(size.frames);
    reserve_with_headroom(bits, frames * size.height * words_a_row(size.width));
    reserve_with_headroom(thresholds, frames);
    reserve_with_headroom(spans, expected_spans(size));
    grouper.reserve(spans.capacity());
    reserve_with_headroom(detections, frames);
    spare_detections.reserve(detections.capacity());
    spare_detections.resize(detections.capacity() - detections.size());
    const auto move_last = [](std::vector<Detection>& from, std::vector<Detection>& to) {
      to.push_back(std::move(from.back()));
      from.pop_back();
    };
    while (detections.size() > frames) move_last(detections, spare_detections);
    while (detections.size() < frames) move_last(spare_detections, detections);
    for (auto* list : {&detections, &spare_detections}) {
      for (Detection& detection : *list) {
        reserve_with_headroom(detection.targets, expected_spans(size) / frames);
      }
    }
  }

  std::optional<ImageSize> map_size;
  std::vector<std::uint32_t> bits;
  std::vector<float> thresholds;
  std::vector<Span> spans;
  Grouper grouper;
  std::vector<Detection> detections;
  std::vector<Detection> spare_detections;
};

}  // namespace detail

namespace {

using detail::kMaxFrames;
using detail::kMaxSide;
using detail::Span;

constexpr int kMaxK = 100000;  // no pixel of the largest frame lies that many sigmas out

std::string size_text(int width, int height, int frames) {
  return std::to_string(width) + " x " + std::to_string(height) + " x " + std::to_string(frames);
}

void check_limits(const ImageSize& size) {
  if (std::max(size.width, size.height) > kMaxSide || size.frames > kMaxFrames) {
    throw InvalidArgument("frames: width, height and count may be at most " +
                          size_text(kMaxSide, kMaxSide, kMaxFrames) + ", not " +
                          size_text(size.width, size.height, size.frames));
  }
}

void check_frames(const ImageLayout& frames) {
  check_image(frames, "frames");
  check_limits(size_of(frames.bytes));
}

void check_output(const ImageLayout& output, const char* name, int width, int height, int frames) {
  check_image(output, name);
  const auto& view = output.bytes;
  if (view.width != width || view.height != height || view.frames != frames) {
    throw InvalidArgument(std::string(name) + ": width, height and frames must be " +
                          size_text(width, height, frames) + ", not " +
                          size_text(view.width, view.height, view.frames));
  }
}

void draw_mask(const std::vector<Span>& spans, ImageView<std::uint8_t> mask) {
  for (int frame = 0; frame < mask.frames; ++frame) {
    for (int y = 0; y < mask.height; ++y) std::fill_n(mask.row(y, frame), mask.width, 0);
  }
  for (const Span& span : spans) {
    std::fill_n(mask.row(span.y, span.frame) + span.begin, span.end - span.begin, 255);
  }
}

}  // namespace

void detail::check_parameters(const Parameters& parameters) {
  voxpix::detail::check_enum(parameters.method, Method::cfar, "method");
  if (parameters.method == Method::cfar && parameters.cell_sizes != Parameters().cell_sizes) {
    throw InvalidArgument(
        "cell sizes belong to the methods lcm and mpcm; name one of them, since the default is "
        "cfar");
  }
  if (parameters.cell_sizes.empty()) throw InvalidArgument("at least one cell size is needed");
  for (const int size : parameters.cell_sizes) {
    if (size < 1 || size > kLargestCell || size % 2 == 0) {
      throw InvalidArgument("a cell size must be odd and from 1 to " +
                            std::to_string(kLargestCell) + ", not " + std::to_string(size));
    }
  }
  const double k = k_of(parameters);
  if (!(k >= 0 && k <= kMaxK)) {
    throw InvalidArgument("k must be from 0 to " + std::to_string(kMaxK) + ", not " +
                          voxpix::detail::number_text(k));
  }
}

Detector::Detector(const Parameters& parameters, const Execution& execution,
                   detail::EngineFactory* make)
    : execution_(execution), workspace_(std::make_unique<detail::Workspace>()) {
  const DefaultFloatEnvironment floats;
  detail::check_parameters(parameters);
  engine_ = make(parameters, execution);
}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

template <class Pixel>
void Detector::mark_in(ImageView<const Pixel> frames, const Marks& marks) {
  check_frames(frames);
  check_output(marks.bits, "bits", words_a_row(frames.width), frames.height, frames.frames);
  check_disjoint(frames, "frames", marks.bits, "bits");
  if (marks.thresholds == nullptr) throw InvalidArgument("thresholds: the pointer is null");
  workspace_->map_size.reset();  // an engine that throws may have lost its map
  engine_->mark(frames, marks);
  workspace_->map_size = size_of(frames);
}

template <class Pixel>
const std::vector<Detection>& Detector::detect_in(ImageView<const Pixel> frames,
                                                  ImageView<std::uint8_t> mask) {
  check_frames(frames);
  if (mask.data != nullptr) {
    check_output(mask, "mask", frames.width, frames.height, frames.frames);
    if (mask.memory != Memory::host) throw InvalidArgument("mask: it must be in host memory");
  }
  detail::Workspace& work = *workspace_;
  work.reserve(size_of(frames));
  work.map_size.reset();
  if (mask.data == nullptr && engine_->detect(frames, work.detections)) {
    work.map_size = size_of(frames);
    return work.detections;
  }
  const auto bits =
      detail::resize_image(work.bits, words_a_row(frames.width), frames.height, frames.frames);
  work.thresholds.resize(frames.frames);
  mark_in(frames, {bits, work.thresholds.data()});

  detail::find_spans(bits, work.spans);
  if (!work.spans.empty()) engine_->measure_peaks(work.spans);
  work.grouper.group(work.spans, work.detections);
  for (int frame = 0; frame < frames.frames; ++frame) {
    work.detections[frame].threshold = work.thresholds[frame];
  }
  if (mask.data != nullptr) draw_mask(work.spans, mask);
  return work.detections;
}

const std::vector<Detection>& Detector::detect(ImageView<const std::uint8_t> frames,
                                               ImageView<std::uint8_t> mask) {
  const DefaultFloatEnvironment floats;
  return detect_in(frames, mask);
}

const std::vector<Detection>& Detector::detect(ImageView<const std::uint16_t> frames,
                                               ImageView<std::uint8_t> mask) {
  const DefaultFloatEnvironment floats;
  return detect_in(frames, mask);
}

const std::vector<Detection>& Detector::detect(ImageView<const float> frames,
                                               ImageView<std::uint8_t> mask) {
  const DefaultFloatEnvironment floats;
  return detect_in(frames, mask);
}

void Detector::mark(ImageView<const std::uint8_t> frames, const Marks& marks) {
  const DefaultFloatEnvironment floats;
  mark_in(frames, marks);
}

void Detector::mark(ImageView<const std::uint16_t> frames, const Marks& marks) {
  const DefaultFloatEnvironment floats;
  mark_in(frames, marks);
}

void Detector::mark(ImageView<const float> frames, const Marks& marks) {
  const DefaultFloatEnvironment floats;
  mark_in(frames, marks);
}

void Detector::copy_map(ImageView<float> map) {
  const std::optional<ImageSize>& size = workspace_->map_size;
  if (!size) throw InvalidArgument("map: no frame has been processed");
  check_output(map, "map", size->width, size->height, size->frames);
  engine_->copy_map(map);
}

void Detector::reserve(int width, int height, int frames, Memory memory) {
  const DefaultFloatEnvironment floats;
  const ImageSize size{width, height, frames, memory};
  voxpix::detail::check_image_size(size, "frames");
  check_limits(size);
  workspace_->map_size.reset();
  workspace_->reserve(size);
  engine_->reserve(size);
}

void Detector::set_stream(Stream stream) {
  engine_->set_stream(stream);
  execution_.stream = stream;
}

}  // namespace voxpix::lcm
