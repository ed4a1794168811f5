#include "problems/lcm/judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cpu/threads.hpp"
#include "problems/lcm/variants.hpp"

namespace voxpix::lcm {
namespace {

using harness::ArraySpec;
using harness::Evidence;
using harness::kept_rows;
using harness::Task;
using harness::Verdict;

constexpr double kThresholdTolerance = 1e-5;

void draw_bits(const Findings& findings, std::uint32_t* bits, std::size_t words, std::size_t rows) {
  std::fill_n(bits, words * rows, 0);
  for (const detail::Span& span : findings.spans) {
    for (int x = span.begin; x < span.end; ++x) bits[span.y * words + x / 32] |= 1U << x % 32;
  }
}

Findings moved_labels(const Findings& labels, cv::Size size, const harness::Variation& variation) {
  cv::Mat1b base(size, 0), moved(size);
  for (const detail::Span& span : labels.spans)
    std::fill(base[span.y] + span.begin, base[span.y] + span.end, 255);
  rewrite_on_host(ArraySpec::of(harness::Content::pixels, {size.height, size.width}, base[0]),
                  variation, moved[0]);
  return truth_of(moved > 127);
}

}  // namespace

Verdict judge_exactly(const Task& task, const Evidence& found,
                      const std::vector<FrameAnswer>& answers, const std::vector<Findings>& truth,
                      harness::TaskArrays& arrays) {
  const bool has_bits = task.operation == "lcm_bits";
  const std::size_t arrays_a_call = task.arrays.size() / task.calls;
  const std::size_t map = has_bits ? 3 : 2;
  double threshold_error = 0, targets = 0;
  Score score;
  std::size_t frame = 0;
  for (std::size_t first = 0; first < task.arrays.size(); first += arrays_a_call) {
    for (int at = 0; at < task.arrays[first].shape[0]; ++at, ++frame) {
      const FrameAnswer& answer = answers[frame];
      const auto* summary =
          has_bits ? nullptr : kept_rows<TargetSummary>(task, found, first + 1) + at;
      const float threshold =
          has_bits ? kept_rows<float>(task, found, first + 2)[at] : summary->threshold;
      const double error =
          threshold == answer.threshold ? 0 : std::abs(1.0 * threshold / answer.threshold - 1);
      if (!(error <= kThresholdTolerance))
        return {fmt::format("frame {}: the threshold is not the reference's", frame)};
      threshold_error = std::max(threshold_error, error);
      const Findings findings =
          error == 0 ? answer.findings : Findings::above(answer.map_view(), threshold);
      targets += findings.targets.size();
      if (!truth.empty()) score += score_frame(findings, truth[frame], answer.map.total());

      if (has_bits) {
        const std::size_t words = words_a_row(answer.map.cols), rows = answer.map.rows;
        draw_bits(findings, arrays.first_row<std::uint32_t>(first + 1) + at * words * rows, words,
                  rows);
      } else if (const TargetSummary right({threshold, findings.targets});
                 summary->hash != right.hash) {
        return {fmt::format("frame {}: its {} targets are not the {} above the threshold", frame,
                            summary->count, right.count)};
      }
      // By value, since a zero of MPCM's may have either sign.
      if (arrays_a_call > map &&
          !std::equal(answer.map.begin(), answer.map.end(),
                      kept_rows<float>(task, found, first + map) + at * answer.map.total())) {
        return {fmt::format("frame {}: the map is not the reference's", frame)};
      }
    }
  }
  if (arrays.examine(false).digest != found.digest) {
    return {"the bits are not those above the threshold"};
  }
  Verdict verdict;
  if (!truth.empty()) verdict.accuracy = figures_of(score);
  verdict.accuracy.insert({{"targets", targets}, {"threshold_relative_error", threshold_error}});
  return verdict;
}

Verdict judge_by_labels(const Task& task, const Evidence& found, const std::vector<Findings>& truth,
                        const Bar& bar) {
  const harness::Variation variation(task.spread, found.seed);
  Score score;
  double targets = 0;
  std::vector<cv::Mat1b> masks;
  for (std::size_t index = 1; index < task.arrays.size(); index += 2) {
    const ArraySpec& spec = task.arrays[index];
    const cv::Size size(spec.shape[2], spec.shape[1]);
    auto* mask = const_cast<std::uint8_t*>(kept_rows<std::uint8_t>(task, found, index));
    for (int at = 0; at < spec.shape[0]; ++at, mask += size.area())
      masks.emplace_back(size.height, size.width, mask);
  }
  std::vector<std::pair<Score, std::size_t>> frames(masks.size());
  voxpix::detail::parallel_for(masks.size(), voxpix::detail::thread_count({}), [&](std::size_t at) {
    const Findings findings = truth_of(masks[at]);
    const Findings labels = moved_labels(truth[at], masks[at].size(), variation);
    frames[at] = {score_frame(findings, labels, masks[at].total()), findings.targets.size()};
  });
  for (const auto& [of_frame, count] : frames) {
    score += of_frame;
    targets += count;
  }
  // The bar is stated for the base input. On another, a target may cross the border or the
  // threshold.
  const bool is_base = found.seed == harness::kBaseSeed;
  const double min_pd = is_base ? bar.pd : 0.7 * bar.pd;
  const double max_fa = is_base ? bar.fa_per_million : 1.5 * bar.fa_per_million + 100;
  Verdict verdict;
  if (score.pd() < min_pd || score.fa_per_million() > max_fa) {
    verdict.fault = fmt::format(
        "it finds {} of {} targets with {:.4g} false pixels in a million; the bar is a Pd of "
        "{:.3g} with {:.4g}",
        score.found, score.true_targets, score.fa_per_million(), min_pd, max_fa);
    verdict.is_near_miss = score.fa_per_million() <= 10 * max_fa;
  }
  verdict.accuracy = figures_of(score);
  verdict.accuracy.insert(
      {{"targets", targets}, {"min_pd", bar.pd}, {"max_fa_per_million", bar.fa_per_million}});
  return verdict;
}

}  // namespace voxpix::lcm
