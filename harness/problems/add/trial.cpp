#include "problems/add/trial.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include <fmt/core.h>

#include "cpu/threads.hpp"
#include "problems/placed_buffer.hpp"
#include "problems/split.hpp"
#include "studies/studies.hpp"

namespace voxpix::harness {
namespace {

/// Calls `work(first, count)` for pieces of a cloud and sums the results. A cloud that fits a cache
/// stays on the calling thread, so that restoring it does not leave it in other cores' caches.
template <class Work>
std::size_t sum_over_pieces(PointView points, Work work) {
  const std::size_t each = std::max<std::size_t>(1, (1 << 18) / points.stride);
  const int threads = points.extent_bytes() > (64 << 20) ? detail::thread_count({}) : 1;
  const std::size_t pieces = detail::divide_up(points.size, each);
  std::atomic<std::size_t> sum{0};
  detail::parallel_parts(threads, threads, [&](int part) {
    for (auto piece = pieces * part / threads; piece < pieces * (part + 1) / threads; ++piece) {
      sum += work(piece * each, std::min(each, points.size - piece * each));
    }
  });
  return sum;
}

/// Points that differ from the reference's in any bit of any field.
std::size_t count_wrong(PointView input, PointView output, const add::Parameters& parameters) {
  return sum_over_pieces(input, [&](std::size_t first, std::size_t count) {
    std::vector<float> words(input[first], input[first + count]);
    const MutablePointView expected{words.data(), count, input.stride};
    add::detail::make_reference(parameters, {})->apply(expected);
    std::size_t wrong = 0;
    for (std::size_t index = 0; index < count; ++index) {
      wrong += std::memcmp(expected[index], output[first + index], input.stride) != 0 ? 1 : 0;
    }
    return wrong;
  });
}

class AddTrial : public Trial {
 public:
  AddTrial(const AddInput& input, const AddSetup& setup,
           std::unique_ptr<add::detail::Engine> engine, Processor processor, Placement placement)
      : input_(input), setup_(setup), engine_(std::move(engine)) {
    const PointView original = input.view();
    if (auto* hosting = dynamic_cast<HostingAddEngine*>(engine_.get())) {
      points_ = hosting->host(original);
      return;
    }
    buffer_.emplace(input.bytes(), placement, processor, setup.execution.stream);
    points_ = {buffer_->as<float>(), original.size, original.stride, buffer_->memory()};
    if (on_device()) {
      original_.emplace(input.bytes(), placement, processor, setup.execution.stream);
      original_->write(original.data);
    }
  }

  void poison() override {
    if (on_device()) return buffer_->fill(0xa5);
    std::fill_n(reinterpret_cast<char*>(points_.data), input_.bytes(), '\xa5');
  }

  void restore() override {
    if (on_device()) return buffer_->write(original_->as<float>());
    sum_over_pieces(points_, [&](std::size_t first, std::size_t count) {
      std::memcpy(points_[first], input_.view()[first], count * points_.stride);
      return count;
    });
  }

  void run() override { engine_->apply(points_); }

  Completion completion() const override {
    return on_device() ? Completion::on_stream : Completion::on_return;
  }

  Verdict verify() override {
    std::vector<float> copy(on_device() ? input_.bytes() / sizeof(float) : 0);
    if (on_device()) buffer_->read(copy.data());
    const PointView output{on_device() ? copy.data() : points_.data, points_.size, points_.stride};
    const std::size_t wrong = count_wrong(input_.view(), output, setup_.parameters);

    Verdict verdict;
    verdict.verified = wrong == 0;
    if (wrong > 0) verdict.reason = fmt::format("{} of {} points differ", wrong, points_.size);
    verdict.accuracy["wrong_points"] = wrong;
    if (const auto* split = dynamic_cast<const detail::Splitting*>(engine_.get())) {
      report_loads(split->loads(), verdict);
    }
    return verdict;
  }

  Work work() const override {
    const double both_ways = 2.0 * input_.bytes();
    return {both_ways, 3.0 * points_.size, both_ways};
  }

 private:
  bool on_device() const { return points_.memory == Memory::device; }

  const AddInput& input_;
  AddSetup setup_;
  std::unique_ptr<add::detail::Engine> engine_;
  std::optional<PlacedBuffer> buffer_;
  std::optional<PlacedBuffer> original_;  // on the device, from where restoring is quick
  MutablePointView points_;
};

}  // namespace

std::unique_ptr<Trial> make_add_trial(const AddInput& input, const AddSetup& setup,
                                      std::unique_ptr<add::detail::Engine> engine,
                                      Processor processor, Placement placement) {
  return std::make_unique<AddTrial>(input, setup, std::move(engine), processor, placement);
}

}  // namespace voxpix::harness
