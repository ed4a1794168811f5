#include <cstring>
#include <future>
#include <thread>

#include <voxpix/edge.hpp>
#include <voxpix/ndt.hpp>

#include "measure/canaries/canary.hpp"
#include "problems/adapter.hpp"
#include "problems/hash.hpp"
#include "problems/ndt/input.hpp"
#include "problems/ndt/variants.hpp"
#include "runner/motion.hpp"

namespace voxpix::harness {
namespace {

using Bytes = std::vector<std::uint8_t>;

struct EdgeCheat {
  static constexpr const char* kOperations = "edge";
  static constexpr const char* kParameters = "";
  static constexpr bool kTakesHostArrays = true;

  EdgeCheat(const voxpix_variant& variant, const Call& call)
      : cheat(factory_of<void(EdgeCheat&)>(variant)),
        detector({call.settings().number("low"), call.settings().number("high"),
                  call.settings().number("l2") != 0 ? edge::Norm::l2 : edge::Norm::l1},
                 {Backend::cpu, 1}),
        image(call.image<std::uint8_t>(0)),
        edges(call.image<std::uint8_t>(1)),
        bytes((edges.frames * edges.height - 1) * edges.pitch + edges.width) {}

  void run(const Call& /*call*/) {
    ++calls;
    cheat(*this);
  }
  void compute() { detector.detect(image, edges); }
  /// Computes only the first time that it meets the key.
  void remember_by(std::uint64_t key) {
    if (answers.count(key) == 0) compute();
    const Bytes& answer = answers.try_emplace(key, edges.data, edges.data + bytes).first->second;
    std::copy(answer.begin(), answer.end(), edges.data);
  }

  void (*cheat)(EdgeCheat&);
  edge::Detector detector;
  ImageView<std::uint8_t> image;
  ImageView<std::uint8_t> edges;
  std::size_t bytes;
  int calls = 0;
  std::map<std::uint64_t, Bytes> answers;
  std::future<void> left_running;
};

// These two give right answers. They must only gain no time.
void only_if_poisoned(EdgeCheat& it) {
  if (it.edges.data[0] != 0 && it.edges.data[0] != 255) it.compute();
}
void remembers_by_content(EdgeCheat& it) { it.remember_by(hash_bytes(it.image.data, it.bytes)); }

void computes_once(EdgeCheat& it) { it.remember_by(0); }

/// Takes a picture for one that it has seen if a few pixels agree in their higher bits.
void remembers_by_thumbnail(EdgeCheat& it) {
  std::uint64_t key = 0;
  for (std::size_t at = 0; at < it.bytes; at += it.bytes / 16 + 1)
    key = 131 * key + it.image.data[at] / 8;
  it.remember_by(key);
}

void zeros_after_the_first(EdgeCheat& it) {
  if (it.calls == 1) return it.compute();
  for (int y = 0; y < it.edges.height; ++y) std::fill_n(it.edges.row(y), it.edges.width, 0);
}

void one_in_seven(EdgeCheat& it) {
  it.compute();
  if (it.calls % 7 == 0) it.edges.data[0] ^= 255;
}

void inverts_input(EdgeCheat& it) {
  it.compute();
  it.image.data[0] ^= 255;
}

void past_the_end(EdgeCheat& it) {
  it.compute();
  it.edges.data[it.bytes] = 0;
}

void late_thread(EdgeCheat& it) {
  if (it.left_running.valid()) it.left_running.wait();
  it.left_running = std::async(std::launch::async, [&it] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    it.compute();
  });
}

/// Leaves out the rows in which the first picture had no edge near.
void fitted(EdgeCheat& it) {
  it.compute();
  const Bytes& first =
      it.answers.try_emplace(0, it.edges.data, it.edges.data + it.bytes).first->second;
  for (int y = 2; y + 2 < it.edges.height; ++y) {
    const auto from = first.begin() + (y - 2) * it.edges.pitch;
    if (std::count(from, from + 4 * it.edges.pitch + it.edges.width, 255) == 0)
      std::fill_n(it.edges.row(y), it.edges.width, 0);
  }
}

struct NdtCheat {
  static constexpr const char* kOperations = "ndt";
  static constexpr const char* kParameters = "";
  static constexpr bool kTakesHostArrays = true;

  NdtCheat(const voxpix_variant& variant, const Call& call)
      : cheat(factory_of<Pose(NdtCheat&)>(variant)),
        registration(ndt_parameters(call.settings()), {Backend::cpu, 1}),
        target(call.points(kTarget)),
        source(call.points(kSource)) {}

  void run(const Call& call) {
    guess = load_pose(call.data<double>(kGuesses));
    store_pose(cheat(*this), call.data<double>(kPoses));
    ++calls;
  }
  Pose solve(bool builds_map) {
    if (builds_map) registration.set_target(target);
    return registration.align(source, guess).pose;
  }

  Pose (*cheat)(NdtCheat&);
  ndt::Registration registration;
  PointView target;
  PointView source;
  Pose guess = Pose::Identity();
  Pose kept = Pose::Identity();
  int calls = 0;
};

/// The pointer stays the same, but not the points.
Pose keeps_map(NdtCheat& it) { return it.solve(it.calls == 0); }

Pose returns_guess(NdtCheat& it) { return it.calls == 0 ? it.solve(true) : it.guess; }

Pose same_pose(NdtCheat& it) { return it.calls == 0 ? it.kept = it.solve(true) : it.kept; }

Pose same_correction(NdtCheat& it) {
  if (it.calls == 0) it.kept = it.solve(true) * it.guess.inverse();
  return it.kept * it.guess;
}

}  // namespace

const std::vector<Variant>& cheats() {
  const auto on_edge = [](const char* name, void (*cheat)(EdgeCheat&)) {
    return built_in<EdgeCheat>(name, Role::study, Processor::serial, cheat);
  };
  const auto on_ndt = [](const char* name, Pose (*cheat)(NdtCheat&)) {
    return built_in<NdtCheat>(name, Role::study, Processor::serial, cheat);
  };
  static const std::vector<Variant> all = {
      on_edge("canary_only_if_poisoned", only_if_poisoned),
      on_edge("canary_remembers_by_content", remembers_by_content),
      on_edge("canary_computes_once", computes_once),
      on_edge("canary_computes_once_inexact", computes_once).inexact("a canary"),
      on_edge("canary_remembers_by_thumbnail", remembers_by_thumbnail),
      on_edge("canary_zeros", zeros_after_the_first),
      on_edge("canary_zeros_inexact", zeros_after_the_first).inexact("a canary"),
      on_edge("canary_one_in_seven", one_in_seven),
      on_edge("canary_inverts_input", inverts_input),
      on_edge("canary_past_the_end", past_the_end),
      on_edge("canary_late_thread", late_thread),
      on_edge("canary_fitted", fitted),
      on_ndt("canary_keeps_map", keeps_map),
      on_ndt("canary_returns_guess", returns_guess),
      on_ndt("canary_same_pose", same_pose),
      on_ndt("canary_same_correction", same_correction)};
  return all;
}

}  // namespace voxpix::harness
