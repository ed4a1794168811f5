#include "runner/instance.hpp"

#include <voxpix/error.hpp>

#include "runner/machine/gpu.hpp"

namespace voxpix::harness {
namespace {

voxpix_parameter to_parameter(const std::string& name, const AxisValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return {name.c_str(), text->c_str(), nullptr, 0};
  }
  if (const auto* number = std::get_if<double>(&value)) return {name.c_str(), nullptr, number, 1};
  const auto& numbers = std::get<std::vector<double>>(value);
  return {name.c_str(), nullptr, numbers.data(), static_cast<int>(numbers.size())};
}

}  // namespace

Instance::Instance(const voxpix_variant& variant, const Task& task, std::vector<ArrayView> views,
                   const Execution& execution)
    : variant_(variant),
      operation_(task.operation),
      settings_(task.parameters),
      views_(std::move(views)),
      stream_(execution.stream) {
  if ((variant.flags & (VOXPIX_GPU | VOXPIX_COPIES_ITSELF)) == VOXPIX_GPU) stage();
  for (const ArrayView& view : views_) arrays_.push_back(view.get());
  for (const auto& [name, value] : settings_.values)
    parameters_.push_back(to_parameter(name, value));

  const auto explain = [](const voxpix_call* call, const char* reason) {
    static_cast<Instance*>(call->harness)->reason_ = reason;
  };
  const auto report = [](const voxpix_call* call, const char* name, double value) {
    static_cast<Instance*>(call->harness)->reported_[name] = value;
  };
  const int arrays_a_call = arrays_.size() / task.calls;
  for (int call = 0; call < task.calls; ++call) {
    calls_.push_back({operation_.c_str(), &arrays_[call * arrays_a_call], arrays_a_call,
                      parameters_.data(), static_cast<int>(parameters_.size()), execution.threads,
                      execution.block, stream_, explain, report, this});
  }
  if (variant.create != nullptr) check(variant.create(&variant, calls_.data(), &state_));
  is_created_ = true;
}

void Instance::stage() {
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const ArraySpec spec = views_[index].spec();
    const voxpix_array array = views_[index].get();
    if (array.device_type != VOXPIX_ON_HOST || spec.stays_on_host) continue;
    staged_.push_back({index, array.data, device::Buffer<char>(spec.bytes())});
    views_[index] = {spec, staged_.back().room.data() + spec.margin, VOXPIX_ON_CUDA};
    if (spec.content != Content::output) copy(staged_.back(), true);
  }
}

void Instance::copy(const Staged& staged, bool to_device) const {
  const ArraySpec& spec = views_[staged.index].spec();
  void* const device = staged.room.data() + spec.margin;
  device::copy_rows(to_device ? device : staged.host, spec.pitch, to_device ? staged.host : device,
                    spec.pitch, spec.row_bytes, spec.rows(), stream_);
}

void Instance::run(std::size_t first_call, std::size_t end_call) {
  const auto copy_staged = [&](bool to_device) {
    for (const Staged& staged : staged_) {
      const std::size_t call = staged.index / calls_[0].array_count;
      const ArraySpec& spec = views_[staged.index].spec();
      const bool travels = to_device ? spec.content != Content::output : spec.is_output();
      if (travels && call >= first_call && call < end_call) copy(staged, to_device);
    }
  };
  copy_staged(true);
  // The variant may work on any stream.
  if (!staged_.empty()) gpu::wait_until_idle();
  for (std::size_t call = first_call; call < end_call; ++call)
    check(variant_.run(state_, &calls_[call]));
  if (staged_.empty()) return;
  gpu::wait_until_idle();
  copy_staged(false);
  device::synchronize(stream_);
}

const Figures& Instance::finish() {
  if (std::exchange(is_created_, false) && variant_.destroy != nullptr) variant_.destroy(state_);
  return reported_;
}

void Instance::check(int status) const {
  if (status == VOXPIX_OK) return;
  const std::string reason = reason_.empty() ? "it returned " + std::to_string(status) : reason_;
  if (status == VOXPIX_DECLINED) throw Unavailable(reason);
  if (status == VOXPIX_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status == VOXPIX_BAD_ARGUMENT) throw InvalidArgument(reason);
  throw CudaError(reason);
}

}  // namespace voxpix::harness
