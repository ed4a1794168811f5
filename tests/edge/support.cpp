#include "edge/support.hpp"

#include <opencv2/imgproc.hpp>

#include "engines.hpp"
#include "problems/adapter.hpp"
#include "support/skips.hpp"

namespace voxpix::edge {
namespace {

std::vector<std::string> our_variants() {
  std::vector<std::string> names;
  for (const auto& variant : harness::edge_variants()) {
    if (variant.role != harness::Role::peer) names.push_back(variant.name);
  }
  return names;
}

}  // namespace

EdgeOutputs canny(const cv::Mat& image, const Parameters& parameters, int frames) {
  EdgeOutputs expected;
  const int height = image.rows / frames;
  for (int top = 0; top < image.rows; top += height) {
    cv::Mat edges;  // of a clone, since OpenCV would read past a region's border
    cv::Canny(image.rowRange(top, top + height).clone(), edges, parameters.low,
              parameters.high.value_or(parameters.low), 3, parameters.norm == Norm::l2);
    expected.edges.push_back(edges);
  }
  return expected;
}

testing::AssertionResult same(const EdgeOutputs& found, const EdgeOutputs& expected) {
  for (const auto output :
       {&EdgeOutputs::edges, &EdgeOutputs::magnitude, &EdgeOutputs::direction}) {
    if ((expected.*output).empty()) continue;
    std::vector<cv::Point> places;
    cv::findNonZero(found.*output != expected.*output, places);
    if (!places.empty())
      return testing::AssertionFailure()
             << places.size() << " pixels differ, the first at " << places[0];
  }
  return testing::AssertionResult(found.gaps_untouched) << "it wrote between the rows";
}

std::unique_ptr<detail::Engine> make_engine(const harness::Variant& variant,
                                            const Parameters& parameters,
                                            const Execution& execution) {
  const std::map<std::string, detail::EngineFactory*> of_library = {
      {"reference", detail::make_reference},
      {"cpu", detail::make_cpu},
      {"cuda", detail::make_cuda}};
  const auto found = of_library.find(variant.name);
  return (found != of_library.end()
              ? found->second
              : harness::factory_of<detail::EngineFactory>(variant.entry))(parameters, execution);
}

EdgeOutputs run_resident(detail::Engine& engine, harness::Processor processor, const cv::Mat& image,
                         const ImageArrangement& arrangement, bool maps) {
  harness::PlacedEdgeJob job(image, arrangement, maps,
                             {harness::Placement::resident, processor, nullptr});
  job.poison();
  job.run(engine);
  return job.read();
}

void EveryVariant::SetUp() {
  for (const auto& variant : harness::edge_variants()) {
    if (variant.name == GetParam()) variant_ = &variant;
  }
  SKIP_IF_UNAVAILABLE(*variant_);
}

std::unique_ptr<detail::Engine> EveryVariant::make(const Parameters& parameters,
                                                   int threads) const {
  return make_engine(*variant_, parameters, {Backend::automatic, threads});
}

EdgeOutputs EveryVariant::run(const cv::Mat& image, const Parameters& parameters,
                              const ImageArrangement& arrangement, bool maps) const {
  return run_resident(*make(parameters), variant_->processor, image, arrangement, maps);
}

testing::AssertionResult EveryVariant::matches_canny(const cv::Mat& image, double low, double high,
                                                     const ImageArrangement& arrangement) const {
  for (const Norm norm : {Norm::l1, Norm::l2}) {
    for (const double second : {low, high}) {
      const Parameters parameters{low, second, norm};
      auto result =
          same(run(image, parameters, arrangement), canny(image, parameters, arrangement.frames));
      if (result) continue;
      return result << " in " << image.size() << " at " << low << "/" << second
                    << (norm == Norm::l2 ? " L2" : " L1") << ", aligned to " << arrangement.align
                    << " after " << arrangement.margin;
    }
  }
  return testing::AssertionSuccess();
}

INSTANTIATE_TEST_SUITE_P(Edge, EveryVariant, testing::ValuesIn(our_variants()),
                         [](const auto& variant) { return variant.param; });

}  // namespace voxpix::edge
