#pragma once

#include <optional>

#include <voxpix/execution.hpp>
#include <voxpix/image_view.hpp>
#include <voxpix/point_view.hpp>

#include "build_config.hpp"
#include "problems/variant.hpp"

// How the variants that are built in fill voxpix/plugin.h's struct.
namespace voxpix::harness {

/// A call, in the library's types.
struct Call {
  Settings settings() const;
  Execution execution() const {
    return {Backend::automatic, raw.threads, raw.tuning, static_cast<Stream>(raw.stream)};
  }
  bool is(const char* operation) const { return strcmp(raw.operation, operation) == 0; }
  void report(const std::string& name, double value) const {
    raw.report(&raw, name.c_str(), value);
  }

  template <class T>
  T* data(int index) const {
    return static_cast<T*>(raw.arrays[index].data);
  }
  Memory memory(int index) const {
    return raw.arrays[index].device_type == VOXPIX_ON_HOST ? Memory::host : Memory::device;
  }
  MutablePointView points(int index) const {
    const voxpix_array& array = raw.arrays[index];
    return {data<float>(index), static_cast<std::size_t>(array.shape[0]),
            sizeof(float) * array.strides[0], memory(index)};
  }
  template <class Pixel>
  ImageView<Pixel> image(int index) const {
    const voxpix_array& array = raw.arrays[index];
    const auto size = [&](int axis) { return static_cast<int>(array.shape[axis]); };
    const std::size_t bytes = array.type_bits / 8;
    return {data<Pixel>(index),       size(2),       size(1),
            bytes * array.strides[1], memory(index), size(0),
            bytes * array.strides[0]};
  }
  /// Calls `use` with the first array as a grey image of 8 or 16 bits.
  template <class Use>
  void with_input_image(const Use& use) const {
    raw.arrays[0].type_bits == 8 ? use(image<const std::uint8_t>(0))
                                 : use(image<const std::uint16_t>(0));
  }

  const voxpix_call& raw;
};

/// Inside a `catch`: explains the exception to the harness, and returns the status for it.
std::int32_t explain_exception(const voxpix_call& call);

/// For `reference`, `cpu` and `cuda`, which users reach through the public classes.
std::optional<Execution> public_execution(const voxpix_variant& variant, Execution execution);

/// The engine of any other variant of ours.
template <class Factory>
Factory* factory_of(const voxpix_variant& variant) {
  return reinterpret_cast<Factory*>(const_cast<void*>(variant.user));
}

Variant variant_from(voxpix_variant entry, Role role, Processor processor, Needs needs);

/// `State` is built from the struct and a Call, and has `run(const Call&)`, `kOperations`,
/// `kParameters` and `kTakesHostArrays`.
template <class State, class Factory = void()>
Variant built_in(const char* name, Role role, Processor processor, Factory* factory = nullptr,
                 Needs needs = Needs::cuda) {
  voxpix_variant entry{};
  entry.version = VOXPIX_PLUGIN_VERSION;
  entry.name = name;
  entry.operations = State::kOperations;
  entry.parameters = State::kParameters;
  entry.flags = State::kTakesHostArrays ? VOXPIX_COPIES_ITSELF : 0;
  entry.user = reinterpret_cast<const void*>(factory);
  entry.create = [](const voxpix_variant* variant, const voxpix_call* call,
                    void** state) -> std::int32_t {
    try {
      *state = new State(*variant, Call{*call});
      return VOXPIX_OK;
    } catch (...) {
      return explain_exception(*call);
    }
  };
  entry.run = [](void* state, const voxpix_call* call) -> std::int32_t {
    try {
      static_cast<State*>(state)->run(Call{*call});
      return VOXPIX_OK;
    } catch (...) {
      return explain_exception(*call);
    }
  };
  entry.destroy = [](void* state) { delete static_cast<State*>(state); };
  return variant_from(entry, role, processor, processor == Processor::gpu ? needs : Needs::nothing);
}

/// The five that every problem has, in the tables' order, and then `others`.
template <class State, class Factory>
std::vector<Variant> with_our_variants(Factory* pcl_gpu, Factory* thrust,
                                       const std::vector<int>& cuda_blocks,
                                       const std::vector<Variant>& others) {
  std::vector<Variant> all = {
      built_in<State>("reference", Role::reference, Processor::serial),
      built_in<State>("cpu", Role::ours, Processor::threaded),
      built_in<State>("pcl_gpu", Role::ours, Processor::gpu, pcl_gpu, Needs::pcl_gpu).with_blocks(),
      built_in<State>("thrust", Role::ours, Processor::gpu, thrust).with_blocks(),
      built_in<State>("cuda", Role::ours, Processor::gpu).with_blocks(cuda_blocks)};
  all[2].is_port = all[3].is_port = true;
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

}  // namespace voxpix::harness
