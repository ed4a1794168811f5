#include <deque>

#include "cuda/add/pipeline.hpp"
#include "studies/cuda/share.hpp"
#include "studies/studies.hpp"

namespace voxpix::add::detail {
namespace {

using voxpix::detail::Split;

class CudaNoOverlap final : public Engine {
 public:
  CudaNoOverlap(const Parameters& parameters, const Execution& execution)
      : queue_(execution), kernel_{parameters, execution.block} {}

  void apply(MutablePointView points) override {
    const auto call = queue_.begin_call();
    if (points.memory == Memory::device) return kernel_.launch(points, queue_.stream());
    float* room = room_.reserve(points.extent_bytes() / sizeof(float));
    round_trip(kernel_, points, room, queue_.stream());
    queue_.wait();
  }

 private:
  device::Queue queue_;
  Kernel kernel_;
  device::Scratch<float> room_{queue_};
};

/// Each share is gathered into pinned memory and queued on its GPU before any is waited for.
class CudaSplit final : public Engine, public voxpix::detail::Splitting {
 public:
  CudaSplit(const Kernel& kernel, const Split& split) : rule_(split.rule) {
    voxpix::detail::check_devices(split.devices);
    for (const int ordinal : split.devices) shares_.emplace_back(ordinal, kernel);
  }

  void apply(MutablePointView points) override {
    voxpix::detail::check_can_split(points.memory);
    partition_.divide(points, rule_, shares_.size());
    for (std::size_t index = 0; index < shares_.size(); ++index) {
      const auto call = shares_[index].queue.begin_call();
      shares_[index].coordinates.reserve(3 * loads()[index]);
      partition_.gather(points, index, view_of(index));
      shares_[index].pipeline.start_pinned(view_of(index));
    }
    for (std::size_t index = 0; index < shares_.size(); ++index) {
      shares_[index].pipeline.wait();
      partition_.scatter(view_of(index), index, points);
    }
  }

 private:
  struct Share {
    Share(int ordinal, const Kernel& kernel)
        : queue({Backend::cuda, 1, 0, nullptr, ordinal}), pipeline(queue, kernel, 1) {}

    device::Queue queue;
    Pipeline pipeline;
    device::PinnedScratch<float> coordinates{queue};
  };

  MutablePointView view_of(std::size_t share) const {
    return {shares_[share].coordinates.data(), loads()[share]};
  }

  voxpix::detail::SplitRule rule_;
  std::deque<Share> shares_;
};

}  // namespace

std::unique_ptr<Engine> make_cuda_no_overlap(const Parameters& parameters,
                                             const Execution& execution) {
  return std::make_unique<CudaNoOverlap>(parameters, execution);
}

std::unique_ptr<Engine> make_cuda_split(const Parameters& parameters, const Execution& execution,
                                        const Split& split) {
  return std::make_unique<CudaSplit>(Kernel{parameters, execution.block}, split);
}

}  // namespace voxpix::add::detail
