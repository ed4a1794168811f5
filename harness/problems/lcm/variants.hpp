#pragma once

#include <voxpix/lcm.hpp>

#include "lcm/engine.hpp"
#include "problems/variant.hpp"

namespace voxpix::lcm {

detail::EngineFactory make_opencv_engine;

const std::vector<harness::Variant>& variants();
Method method_named(const std::string& name);
/// Throws Unavailable unless the variant has that method of ours.
void require_method(const harness::Variant& variant, Method method);
Detector make_detector(const voxpix_variant& variant, const Parameters& parameters,
                       const Execution& execution);

/// What the operation `lcm_targets` gives for a frame, since a list has no fixed size.
struct TargetSummary {
  explicit TargetSummary(const Detection& detection);

  double threshold;
  double count;
  double hash;  // of every field of every target
};

}  // namespace voxpix::lcm
