#include "problems/edge/workload.hpp"

#include <voxpix/error.hpp>

#include "engines.hpp"
#include "problems/edge/inputs.hpp"
#include "problems/edge/judge.hpp"
#include "problems/edge/variants.hpp"
#include "problems/hash.hpp"
#include "problems/picture.hpp"

namespace voxpix::harness {
namespace {

edge::Parameters parameters_of(const Settings& settings) {
  edge::Parameters parameters{settings.number("low")};
  if (settings.number("high") > 0) parameters.high = settings.number("high");
  parameters.norm = settings.text("norm") == "l2" ? edge::Norm::l2 : edge::Norm::l1;
  return parameters;
}

class EdgeWorkload final : public Workload {
 public:
  explicit EdgeWorkload(const Settings& settings)
      : frames_(load_edge_frames(settings)),
        arrangement_{settings.integer("frames"), settings.integer("align"),
                     settings.integer("margin")},
        parameters_(parameters_of(settings)),
        maps_(settings.text("outputs") == "maps"),
        records_picture_(settings.text("curves") == "picture") {
    if (records_picture_ && (settings.text("input") != "generated" || frames_.total() > 1 << 16)) {
      throw InvalidArgument(
          "a picture is recorded only of a generated input of up to 65,536 pixels");
    }
  }

  InputSummary summary() const override {
    return {hash_bytes(frames_.data, frames_.total() * frames_.elemSize(), frames_.cols),
            static_cast<double>(frames_.total())};
  }

  std::unique_ptr<Trial> make_trial(const std::string& name, const Execution& execution,
                                    Placement placement) override {
    const auto& row = find_variant(edge_variants(), name);
    require_edge_support(row.variant, 8 * frames_.elemSize(), maps_);
    return std::make_unique<EdgeTrial>(*this, row, execution, placement);
  }

 private:
  class EdgeTrial final : public Trial {
   public:
    EdgeTrial(EdgeWorkload& workload, const VariantRow<edge::detail::EngineFactory>& row,
              const Execution& execution, Placement placement)
        : workload_(workload),
          job_(workload.frames_, workload.arrangement_, workload.maps_,
               {placement, row.variant.processor, execution.stream}),
          engine_(row.make(workload.parameters_, execution)),
          queued_(row.variant.processor == Processor::gpu && placement == Placement::resident) {}

    void poison() override { job_.poison(); }
    void run() override { job_.run(*engine_); }
    Completion completion() const override {
      return queued_ ? Completion::on_stream : Completion::on_return;
    }
    Verdict verify() override {
      const EdgeOutputs found = job_.read();
      Verdict verdict = judge_edges(found, workload_.expected());
      if (workload_.records_picture_) {
        verdict.curves = {{"picture_input", rounded_pixels(workload_.frames_)},
                          {"picture_edges", rounded_pixels(found.edges / 255)}};
      }
      return verdict;
    }
    Work work() const override { return workload_.work(); }

   private:
    EdgeWorkload& workload_;
    PlacedEdgeJob job_;
    std::unique_ptr<edge::detail::Engine> engine_;
    bool queued_;
  };

  const EdgeOutputs& expected() {
    if (expected_.edges.empty()) {
      const auto reference = edge::detail::make_reference(parameters_, {});
      expected_ = find_edges(*reference, frames_, arrangement_.frames, maps_);
    }
    return expected_;
  }

  Work work() const {
    // Sobel 10, the magnitude 3, the direction 7, two neighbours and the threshold 3.
    constexpr double kOperations = 23;
    const double pixels = frames_.total();
    const double bytes = pixels * (frames_.elemSize() + 1 + (maps_ ? sizeof(float) + 1 : 0));
    return {bytes, pixels * kOperations, bytes};
  }

  cv::Mat frames_;
  ImageArrangement arrangement_;
  edge::Parameters parameters_;
  bool maps_;
  bool records_picture_;
  EdgeOutputs expected_;
};

}  // namespace

std::unique_ptr<Workload> load_edge_workload(const Settings& settings) {
  return std::make_unique<EdgeWorkload>(settings);
}

}  // namespace voxpix::harness
