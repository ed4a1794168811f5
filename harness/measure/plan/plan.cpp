#include "measure/plan/plan.hpp"

#include <set>

#include <fmt/format.h>

#include "problems/hash.hpp"

namespace voxpix::harness {

std::string text_of(const AxisValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::to_string(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return fmt::to_string(fmt::join(std::get<std::vector<double>>(value), ","));
}

std::string text_of(const Configuration& configuration) {
  std::string text = configuration.variant->name + "/" + name_of(configuration.scope);
  if (configuration.variant->processor == Processor::threaded) {
    text += fmt::format("/threads:{}", configuration.threads);
  }
  if (configuration.block == kBestBlock) text += "/block:best";
  if (configuration.block > 0) text += fmt::format("/block:{}", configuration.block);
  return text;
}

std::string text_of(const Input& input) {
  std::string text = input.of->name + (input.label.empty() ? "" : "/" + input.label);
  for (const std::string& axis : input.of->varied) {
    text += fmt::format("/{}:{}", axis, text_of(input.as_written.values.at(axis)));
  }
  return text;
}

namespace {

std::uint64_t hash_of(const Input& input, std::uint64_t seed) {
  std::string text = input.id + input.of->short_twin_of;
  for (const SamplingKey& key : kSamplingKeys) {
    text += fmt::format(" {}", input.of->sampling.*key.value);
  }
  for (const Configuration& configuration : input.of->configurations) {
    text += fmt::format(" {} {} {} {} {} {}", text_of(configuration), configuration.utilisation,
                        configuration.energy, configuration.stages, configuration.left_out.empty(),
                        configuration.left_out_above);
  }
  return hash_bytes(text.data(), text.size(), seed);
}

}  // namespace

std::string digest_of(const Input& input) { return hash_text(hash_of(input, 0)); }

std::vector<const Variant*> variants_of(const Plan& plan) {
  std::vector<const Variant*> variants;
  std::set<const Variant*> seen;
  for (const Input& input : plan.inputs) {
    for (const Configuration& each : input.of->configurations) {
      if (seen.insert(each.variant).second) variants.push_back(each.variant);
    }
  }
  return variants;
}

std::string id_of(const Plan& plan) {
  std::uint64_t hash = 0;
  for (const Input& input : plan.inputs) hash = hash_of(input, hash);
  return hash_text(hash);
}

}  // namespace voxpix::harness
