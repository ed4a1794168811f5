#pragma once

#include <algorithm>

#include "cpu/threads.hpp"
#include "cuda/image_input.hpp"
#include "cuda/lcm/targets.hpp"

namespace voxpix::lcm::detail {

/// What all methods share on the GPU: the way back to the host, and all that follows the bit array.
template <class Map>
class CudaEngine : public Engine {
 public:
  explicit CudaEngine(const Execution& execution)
      : queue_(execution), frames_(queue_, voxpix::detail::thread_count(execution)) {}

  void mark(const Frames& frames, const Marks& marks) final {
    const auto call = queue_.begin_call();
    const Size size = size_of(frames);
    const bool marks_on_host = marks.bits.memory == Memory::host;
    const bool uses_host = marks_on_host || size.memory == Memory::host;
    if (uses_host) queue_.refuse_capture("`detect`, or `mark` with a view in host memory,");
    const Marks resident = marks_on_host ? reserve_marks(size) : marks;
    launch(frames, resident);
    if (marks_on_host) device::copy_image(marks.bits, resident.bits, queue_.stream());
    if (uses_host) queue_.wait();
    if (marks_on_host) std::copy_n(resident.thresholds, size.frames, marks.thresholds);
  }

  bool detect(const Frames& frames, std::vector<Detection>& detections) final {
    const auto call = queue_.begin_call();
    queue_.refuse_capture("`detect`");
    const Size size = size_of(frames);
    const Marks marks = reserve_marks(size);
    const TargetLists lists = reserve_lists(size);
    launch(frames, marks);
    std::fill_n(lists.counts, size.frames, TargetLists::kPending);
    MapKernels<Map>::group(map_, marks.bits, lists, queue_);
    queue_.watch([&, seen = 0]() mutable {
      while (seen < size.frames && lists.counts[seen] != TargetLists::kPending) ++seen;
      return seen == size.frames;
    });
    for (int frame = 0; frame < size.frames; ++frame) {
      if (lists.counts[frame] == TargetLists::kOverflow) return false;
      const Target* first = lists.targets + std::size_t{1} * frame * lists.capacity;
      detections[frame].threshold = marks.thresholds[frame];
      detections[frame].targets.assign(first, first + lists.counts[frame]);
    }
    return true;
  }

  void measure_peaks(std::vector<Span>& spans) final {
    const auto call = queue_.begin_call();
    std::copy(spans.begin(), spans.end(), spans_.reserve(spans.size()));
    MapKernels<Map>::measure_peaks(map_, spans_.data(), spans.size(), queue_.stream());
    queue_.wait();
    std::copy_n(spans_.data(), spans.size(), spans.begin());
  }

  void copy_map(ImageView<float> map) final {
    const auto call = queue_.begin_call();
    if (map.memory == Memory::device) return MapKernels<Map>::copy(map_, map, queue_.stream());
    queue_.refuse_capture("copying the map to host memory");
    const ImageView<float> rows = rows_.output(map);
    MapKernels<Map>::copy(map_, rows, queue_.stream());
    device::copy_image(map, rows, queue_.stream());
    queue_.wait();
  }

  void reserve(const voxpix::detail::ImageSize& size) final {
    const auto call = queue_.begin_call(device::Queue::Sizing::exact);
    reserve_stages(size);
    reserve_marks(size);
    reserve_lists(size);
  }

  void set_stream(Stream stream) final { queue_.set_stream(stream); }

 protected:
  using Size = voxpix::detail::ImageSize;

  /// Queues the upload, if any, and the kernels that fill `map_` and the marks.
  virtual void launch(const Frames& frames, const Marks& marks) = 0;
  virtual void reserve_stages(const Size& size) = 0;

  device::Queue queue_;
  device::ImageInput frames_;
  Map map_{};

 private:
  static Size size_of(const Frames& frames) {
    return std::visit([](auto view) { return voxpix::detail::size_of(view); }, frames);
  }

  Marks reserve_marks(const Size& size) {
    spans_.reserve(expected_spans(size));
    return {bits_.reserve<std::uint32_t>(words_a_row(size.width), size.height, size.frames),
            thresholds_.reserve(size.frames)};
  }

  TargetLists reserve_lists(const Size& size) {
    const int capacity =
        std::min<std::size_t>(expected_spans(size) / size.frames / 2 + 4, kMaxGroupedSpans);
    return {targets_.reserve(std::size_t{1} * capacity * size.frames), counts_.reserve(size.frames),
            capacity};
  }

  device::ImageBuffer bits_{queue_};
  device::ImageBuffer rows_{queue_};
  // Kernels use these in place, which saves a copy each way.
  device::PinnedScratch<float> thresholds_{queue_};
  device::PinnedScratch<Span> spans_{queue_};
  device::PinnedScratch<Target> targets_{queue_};
  device::PinnedScratch<int> counts_{queue_};
};

}  // namespace voxpix::lcm::detail
