#include "problems/adapter.hpp"

#include <voxpix/error.hpp>

#include "runner/serve.hpp"

namespace voxpix::harness {

Settings Call::settings() const {
  Settings settings;
  for (int index = 0; index < raw.parameter_count; ++index) {
    const auto& [name, text, numbers, count] = raw.parameters[index];
    settings.values[name] = text != nullptr ? AxisValue(text)
                            : count == 1    ? AxisValue(numbers[0])
                                            : std::vector<double>(numbers, numbers + count);
  }
  return settings;
}

std::int32_t explain_exception(const voxpix_call& call) {
  const auto explained = [&](const std::exception& error, int status) {
    call.explain(&call, error.what());
    return status;
  };
  try {
    throw;
  } catch (const Unavailable& error) {
    return explained(error, VOXPIX_DECLINED);
  } catch (const InvalidArgument& error) {
    return explained(error, VOXPIX_BAD_ARGUMENT);
  } catch (const std::bad_alloc& error) {
    return explained(error, VOXPIX_OUT_OF_MEMORY);
  } catch (const std::exception& error) {
    return explained(error, VOXPIX_FAILED);
  }
}

std::optional<Execution> public_execution(const voxpix_variant& variant, Execution execution) {
  static const std::map<std::string, Backend> backends = {
      {"reference", Backend::reference}, {"cpu", Backend::cpu}, {"cuda", Backend::cuda}};
  const auto found = backends.find(variant.name);
  if (found == backends.end()) return std::nullopt;
  execution.backend = found->second;
  return execution;
}

Variant variant_from(voxpix_variant entry, Role role, Processor processor, Needs needs) {
  if (processor == Processor::gpu) entry.flags |= VOXPIX_GPU;
  if (processor == Processor::threaded) entry.flags |= VOXPIX_THREADED;
  Variant variant{entry.name,
                  role,
                  processor,
                  needs,
                  split_names(entry.operations),
                  split_names(entry.parameters)};
  variant.entry = entry;
  return variant;
}

}  // namespace voxpix::harness
