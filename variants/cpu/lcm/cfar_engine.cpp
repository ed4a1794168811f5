#include <algorithm>
#include <vector>

#include "common/headroom.hpp"
#include "cpu/lcm/cfar_bands.hpp"
#include "cpu/threads.hpp"
#include "engines.hpp"
#include "lcm/formulas.hpp"
#include "lcm/grouping.hpp"

namespace voxpix::lcm::detail {
namespace {

using voxpix::detail::check_on_host;
using voxpix::detail::ImageSize;

class CpuCfar final : public Engine {
 public:
  CpuCfar(const Parameters& parameters, const Execution& execution)
      : k_(static_cast<float>(k_of(parameters))),
        threads_(voxpix::detail::thread_count(execution)) {}

  void mark(const Frames& frames, const Marks& marks) override {
    const auto layout =
        std::visit([](auto view) { return voxpix::detail::ImageLayout(view); }, frames);
    check_on_host(layout.bytes.memory, "frames");
    check_on_host(marks.bits.memory, "bits");
    const int count = layout.bytes.frames;
    make_room(voxpix::detail::size_of(layout.bytes), static_cast<int>(layout.pixel_size));
    for_each_band(count, cfar::kBandRows,
                  [&](int frame, int top) { cfar::repair_band(frames, planes_, frame, top); });
    for_each_band(count, cfar::kBandRows,
                  [&](int frame, int top) { cfar::surround_band(planes_, frame, top); });
    for (int frame = 0; frame < count; ++frame) planes_.floors[frame] = floor_of(planes_, frame);
    for_each_band(count, cfar::kClutterBandRows, [&](int frame, int top) {
      cfar::mark_band(planes_, frame, top, k_, marks.bits);
    });
    std::fill_n(marks.thresholds, count, k_);
  }

  void measure_peaks(std::vector<Span>& spans) override {
    for (Span& span : spans) span.peak = peak_of(planes_, span);
  }

  void copy_map(ImageView<float> map) override {
    check_on_host(map.memory, "map");
    for_each_band(map.frames, 1, [&](int frame, int y) {
      for (int x = 0; x < map.width; ++x) map.row(y, frame)[x] = planes_.at(frame, y, x);
    });
  }

  void reserve(const ImageSize& size) override {
    voxpix::detail::start_threads(threads_);
    make_room(size, sizeof(float));
  }

 private:
  void make_room(const ImageSize& size, int pixel_size) {
    planes_ = {size.width, size.height, pixel_size};
    const std::size_t bytes = place(planes_, size.frames, nullptr);
    if (bytes > memory_.size()) voxpix::detail::resize_with_headroom(memory_, bytes);
    place(planes_, size.frames, memory_.data());
  }

  template <class Work>
  void for_each_band(int frames, int rows, const Work& work) const {
    const std::size_t bands = voxpix::detail::divide_up(planes_.height, rows);
    voxpix::detail::parallel_for(bands * frames, threads_, [&](std::size_t index) {
      work(static_cast<int>(index / bands), static_cast<int>(index % bands) * rows);
    });
  }

  float k_;
  int threads_;
  cfar::Planes planes_{};
  std::vector<std::byte> memory_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_cfar(const Parameters& parameters, const Execution& execution) {
  return std::make_unique<CpuCfar>(parameters, execution);
}

}  // namespace voxpix::lcm::detail
