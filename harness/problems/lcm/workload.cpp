#include <bitset>

#include <voxpix/error.hpp>

#include "lcm/formulas.hpp"
#include "problems/hash.hpp"
#include "problems/lcm/judge.hpp"
#include "problems/lcm/variants.hpp"

namespace voxpix::lcm {
namespace {

using harness::ArraySpec;
using harness::Content;
using harness::Evidence;
using harness::Task;
using harness::Verdict;

class LcmWorkload final : public harness::Workload {
 public:
  explicit LcmWorkload(const harness::Settings& settings)
      : settings_(settings), parameters_(parameters_of(settings)), input_(load_input(settings)) {}

  harness::InputSummary summary() const override {
    harness::InputSummary summary;
    for (const Batch& batch : input_.batches) {
      summary.hash = harness::hash_bytes(batch.pixels.data, batch.bytes(), summary.hash);
      summary.size += static_cast<double>(batch.pixels.total());
    }
    return summary;
  }

  /// Where it computes, a variant of ours stops at the bit array, and from the host it goes on to
  /// the targets.
  Task task(const harness::Variant& variant, harness::Placement placement) override {
    const bool stops_at_bits =
        placement == harness::Placement::resident && settings_.text("outputs") != "list";
    const char* exact = stops_at_bits ? "lcm_bits" : "lcm_targets";
    Task task{variant.choose({exact, "lcm"}, "gives no mask"),
              {},
              settings_.only({"method", "cell_sizes"})};
    task.parameters.values["k"] = detail::k_of(parameters_);
    task.spread.shift_pixels = 16;
    task.calls = input_.batches.size();
    task.placement = placement;
    task.has_tolerance = task.operation == "lcm";
    if (!task.has_tolerance) require_method(variant, parameters_.method);
    const auto has_floats = [](const Batch& batch) { return batch.pixels.depth() == CV_32F; };
    if (std::any_of(input_.batches.begin(), input_.batches.end(), has_floats))
      variant.require("degrees", "frames of floats");
    if (task.has_tolerance && !(bar().pd > 0)) {
      throw Unavailable(
          "another method is judged by the targets that it finds, and here the reference finds "
          "none");
    }
    for (const Batch& batch : input_.batches) add_arrays(batch, task);
    return task;
  }

  Verdict judge(const Task& task, const Evidence& found) override {
    Verdict verdict = task.has_tolerance ? judge_by_labels(task, found, labels(), bar())
                                         : judge_our_method(task, found);
    if (task.has_tolerance && input_.truth.empty()) verdict.accuracy["against_reference"] = 1;
    verdict.work = work();
    return verdict;
  }

 private:
  void add_arrays(const Batch& batch, Task& task) const {
    const std::vector<std::int64_t> shape = {batch.frames, batch.height(), batch.width()};
    const auto add = [&](ArraySpec spec, bool is_kept) {
      spec.is_kept = is_kept;
      task.arrays.push_back(spec);
    };
    batch.visit(
        [&](auto frames) { add(ArraySpec::of(Content::pixels, shape, frames.data), false); });
    if (task.has_tolerance) return add(ArraySpec::of<std::uint8_t>(Content::output, shape), true);
    if (task.operation == "lcm_bits") {
      add(ArraySpec::of<std::uint32_t>(Content::output,
                                       {shape[0], shape[1], words_a_row(batch.width())}),
          false);
      add(ArraySpec::of<float>(Content::output, {1, batch.frames}), true);
    } else {
      add(ArraySpec::of<double>(Content::output, {batch.frames, 3}), true);
      task.arrays.back().stays_on_host = true;
    }
    if (settings_.text("outputs") == "map") add(ArraySpec::of<float>(Content::output, shape), true);
  }

  /// `cpu` gives the answers for most fresh inputs. The reference checks it once, and settles any
  /// fault.
  Verdict judge_our_method(const Task& task, const Evidence& found) {
    harness::TaskArrays& arrays =
        arrays_.try_emplace({task.operation, task.guard_bytes}, task).first->second;
    arrays.prepare(found.seed);
    if (found.seed == harness::kBaseSeed) {
      Verdict verdict = judge_exactly(task, found, answers(), input_.truth, arrays);
      if (verdict.fault.empty()) verdict.curves = curves();
      return verdict;
    }
    std::vector<Batch> batches = input_.batches;
    for (std::size_t call = 0; call < batches.size(); ++call) {
      cv::Mat& pixels = batches[call].pixels;
      pixels = cv::Mat(pixels.size(), pixels.type(),
                       arrays.first_row<char>(call * task.arrays.size() / task.calls));
    }
    Verdict verdict =
        judge_exactly(task, found, find_answers(batches, parameters_, Backend::cpu), {}, arrays);
    if (verdict.fault.empty() && trusts_cpu_) return verdict;
    const bool agrees_with_cpu = verdict.fault.empty();
    verdict = judge_exactly(task, found, find_answers(batches, parameters_, Backend::reference), {},
                            arrays);
    trusts_cpu_ = trusts_cpu_ || (agrees_with_cpu && verdict.fault.empty());
    return verdict;
  }

  const std::vector<FrameAnswer>& answers() {
    if (answers_.empty()) answers_ = find_answers(input_.batches, parameters_, Backend::reference);
    return answers_;
  }

  /// Without masks, what the reference finds stands in for them.
  const std::vector<Findings>& labels() {
    if (!input_.truth.empty()) return input_.truth;
    for (std::size_t at = stand_in_.size(); at < answers().size(); ++at)
      stand_in_.push_back(answers()[at].findings);
    return stand_in_;
  }

  /// As stated, but never above what our own method reaches.
  const Bar& bar() {
    if (bar_) return *bar_;
    Score ours;
    for (std::size_t at = 0; at < answers().size(); ++at) {
      ours += score_frame(answers()[at].findings, labels()[at], answers()[at].map.total());
    }
    return bar_.emplace(
        Bar{ours.found > 0 ? std::min(settings_.number("min_pd"), ours.pd()) : 0,
            std::max(settings_.number("max_fa_per_million"), ours.fa_per_million())});
  }

  const Curves& curves() {
    if (!curves_.empty()) return curves_;
    if (settings_.text("curves") == "roc")
      curves_ = roc_of(answers(), input_.truth, parameters_.method);
    if (settings_.text("curves") == "picture") curves_ = picture_of(input_, answers().front());
    return curves_;
  }

  harness::Work work() const {
    // For each size, a running cell sum takes 4 operations. LCM adds 4 for the centre's maximum, 8
    // for the outer cells' and 4 for the quotient and its maximum; MPCM adds 8 differences, 4
    // products, 3 minima, the scale and the maximum. The moments and the comparison take 4 in all.
    const double a_size = parameters_.method == Method::lcm ? 20 : 21;
    const double sizes = std::bitset<32>(detail::CellSizes(parameters_).members).count();
    // cfar takes 17 to repair a pixel, 3 to mark it, and 52 for each block of four.
    const double a_pixel = parameters_.method == Method::cfar ? 33 : a_size * sizes + 4;
    harness::Work work;
    for (const Batch& batch : input_.batches) {
      work.bytes += batch.bytes() + 4.0 * words_a_row(batch.width()) * batch.pixels.rows;
      work.operations += a_pixel * batch.pixels.total();
    }
    work.link_bytes = work.bytes;
    return work;
  }

  harness::Settings settings_;
  Parameters parameters_;
  Input input_;
  // Each is made when first needed.
  std::vector<FrameAnswer> answers_;
  std::vector<Findings> stand_in_;
  std::optional<Bar> bar_;
  Curves curves_;
  std::map<std::pair<std::string, std::size_t>, harness::TaskArrays>
      arrays_;  // by operation and guard
  bool trusts_cpu_ = false;
};

}  // namespace

std::unique_ptr<harness::Workload> load_workload(const harness::Settings& settings) {
  return std::make_unique<LcmWorkload>(settings);
}

}  // namespace voxpix::lcm
