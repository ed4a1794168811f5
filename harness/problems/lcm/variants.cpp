#include "problems/lcm/variants.hpp"

#include "engines.hpp"
#include "problems/adapter.hpp"
#include "problems/hash.hpp"
#include "problems/lcm/input.hpp"

namespace voxpix::lcm {
namespace {

using harness::Call;

/// The arrays of `lcm_bits` are the frames, the bits and the thresholds. Those of `lcm_targets` are
/// the frames and their summaries. The contrast map may follow.
class LcmAdapter {
 public:
  static constexpr const char* kOperations = "lcm_bits,lcm_targets";
  static constexpr const char* kParameters = "cfar,degrees";
  static constexpr bool kTakesHostArrays = true;

  LcmAdapter(const voxpix_variant& variant, const Call& call)
      : detector_(make_detector(variant, parameters_of(call.settings()), call.execution())),
        first_(call),
        stops_at_bits_(call.is("lcm_bits")) {}

  ~LcmAdapter() {
    const std::size_t bytes = detector_.engine().shared_bytes();
    if (bytes > 0) first_.report("shared_kib", bytes / 1024.0);
  }

  void run(const Call& call) {
    const auto detect = [&](auto frames) {
      if (stops_at_bits_)
        return detector_.mark(frames, {call.image<std::uint32_t>(1), call.data<float>(2)});
      auto* summary = call.data<TargetSummary>(1);
      for (const Detection& detection : detector_.detect(frames))
        *summary++ = TargetSummary(detection);
    };
    call.raw.arrays[0].type_code == VOXPIX_FLOAT ? detect(call.image<const float>(0))
                                                 : call.with_input_image(detect);
    const int map = stops_at_bits_ ? 3 : 2;
    if (call.raw.array_count > map) detector_.copy_map(call.image<float>(map));
  }

 private:
  Detector detector_;
  Call first_;
  bool stops_at_bits_;
};

}  // namespace

TargetSummary::TargetSummary(const Detection& detection)
    : threshold(detection.threshold), count(detection.targets.size()) {
  static_assert(sizeof(Target) == 2 * sizeof(double) + 6 * sizeof(int), "it has no padding");
  hash = harness::hash_bytes(detection.targets.data(), detection.targets.size() * sizeof(Target)) >>
         12;
}

Method method_named(const std::string& name) {
  return name == "lcm" ? Method::lcm : name == "mpcm" ? Method::mpcm : Method::cfar;
}

void require_method(const harness::Variant& variant, Method method) {
  if (method == Method::cfar) variant.require("cfar", "that method; it has lcm and mpcm");
}

Detector make_detector(const voxpix_variant& variant, const Parameters& parameters,
                       const Execution& execution) {
  if (const auto chosen = harness::public_execution(variant, execution))
    return Detector(parameters, *chosen);
  return {parameters, execution, harness::factory_of<detail::EngineFactory>(variant)};
}

const std::vector<harness::Variant>& variants() {
  static const std::vector<harness::Variant> all = [] {
    using namespace harness;
    Variant opencv =
        built_in<LcmAdapter>("opencv", Role::peer, Processor::threaded, make_opencv_engine);
    opencv.about = "written by us from OpenCV's calls, since OpenCV has no LCM";
    auto found = with_our_variants<LcmAdapter, detail::EngineFactory>(
        VOXPIX_IF_PCL_GPU(detail::make_pcl_gpu), VOXPIX_IF_CUDA(detail::make_thrust),
        {256, 64, 128, 512}, {opencv});
    for (Variant& variant : found) {
      if (variant.is_port || variant.role == Role::peer) variant.parameters = {};
    }
    return found;
  }();
  return all;
}

}  // namespace voxpix::lcm
