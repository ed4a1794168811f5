#include "lcm/grouping.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

namespace voxpix::lcm::detail {
namespace {

void append_row(const std::uint32_t* words, int count, int frame, int y, std::vector<Span>& spans) {
  bool inside = false;
  for (int index = 0; index < count; ++index) {
    const std::uint32_t word = words[index];
    for (auto changes = word ^ (word << 1 | (inside ? 1 : 0)); changes != 0;
         changes &= changes - 1) {
      const int x = 32 * index + __builtin_ctz(changes);
      if (inside) {
        spans.back().end = x;
      } else {
        spans.push_back({frame, y, x, 32 * count, 0});
      }
      inside = !inside;
    }
  }
}

}  // namespace

void find_spans(ImageView<const std::uint32_t> bits, std::vector<Span>& spans) {
  spans.clear();
  for (int frame = 0; frame < bits.frames; ++frame) {
    for (int y = 0; y < bits.height; ++y) {
      const std::uint32_t* words = bits.row(y, frame);
      // Most rows are empty, and this test of them is vectorised.
      if (std::accumulate(words, words + bits.width, 0U, std::bit_or<>()) == 0) continue;
      append_row(words, bits.width, frame, y, spans);
    }
  }
}

std::size_t Grouper::root_of(std::size_t span) {
  while (parents_[span] != span) {
    parents_[span] = parents_[parents_[span]];
    span = parents_[span];
  }
  return span;
}

void Grouper::join_touching(const std::vector<Span>& spans) {
  parents_.resize(spans.size());
  std::iota(parents_.begin(), parents_.end(), std::size_t{0});
  std::size_t first_above = 0;
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const Span& span = spans[index];
    const auto above = [&](int x) { return std::make_tuple(span.frame, span.y - 1, x); };
    const auto start = [](const Span& other) {
      return std::tie(other.frame, other.y, other.begin);
    };
    const auto end = [](const Span& other) { return std::tie(other.frame, other.y, other.end); };
    while (end(spans[first_above]) < above(span.begin)) ++first_above;
    for (std::size_t other = first_above; start(spans[other]) <= above(span.end); ++other) {
      const std::size_t one_root = root_of(other);
      const std::size_t other_root = root_of(index);
      parents_[std::max(one_root, other_root)] = std::min(one_root, other_root);
    }
  }
}

void Grouper::reserve(std::size_t spans) {
  parents_.reserve(spans);
  target_of_root_.reserve(spans);
}

void Grouper::group(const std::vector<Span>& spans, std::vector<Detection>& detections) {
  reserve(spans.capacity());
  join_touching(spans);
  target_of_root_.resize(spans.size());
  for (Detection& detection : detections) detection.targets.clear();
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const Span& span = spans[index];
    std::vector<Target>& targets = detections[span.frame].targets;
    const std::size_t root = root_of(index);
    if (root == index) {
      target_of_root_[root] = targets.size();
      targets.push_back(start_target(span));
    }
    extend(targets[target_of_root_[root]], span);
  }
  for (Detection& detection : detections) {
    for (Target& target : detection.targets) finish_target(target);
  }
}

}  // namespace voxpix::lcm::detail
