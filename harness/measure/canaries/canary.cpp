#include "measure/canaries/canary.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <new>
#include <numeric>

#include <voxpix/error.hpp>

#include "generators/random.hpp"
#include "problems/adapter.hpp"
#include "problems/hash.hpp"
#include "problems/oracle.hpp"

namespace voxpix::harness {
namespace canary {
namespace {

using Function = void(const Walk&);

void idle(const Walk&) {}
void crash(const Walk&) { std::raise(SIGKILL); }  // as when memory runs out, and dumps no core
void hang(const Walk&) { pause(); }
void hog(const Walk&) { throw std::bad_alloc(); }
void cuda_error(const Walk&) { throw CudaError("a planted call failed"); }

void one_wrong(const Walk& task) {
  walk(task);
  task.visited[task.nodes / 2] ^= 1;
}

void best_at_256(const Walk& task) {
  for (int time = 0; time < (task.block == 256 ? 1 : 4); ++time) walk(task);
}

void host_leak(const Walk& task) {
  static std::vector<std::vector<char>> kept;
  kept.emplace_back(4096, 'x');
  walk(task);
}

struct WalkAdapter {
  static constexpr const char* kOperations = "walk";
  static constexpr const char* kParameters = "";
  static constexpr bool kTakesHostArrays = false;

  WalkAdapter(const voxpix_variant& variant, const Call& call)
      : function(factory_of<Function>(variant)),
        task{call.data<std::uint32_t>(0),     call.data<std::uint8_t>(1),
             call.data<std::uint32_t>(2),     static_cast<int>(call.raw.arrays[2].shape[1]),
             call.settings().integer("laps"), call.raw.tuning,
             call.execution().stream} {}
  void run(const Call& /*call*/) const { function(task); }

  Function* function;
  Walk task;
};

const std::vector<Variant>& variants() {
  const auto on_cpu = [](const char* name, Function* run) {
    return built_in<WalkAdapter>(name, Role::study, Processor::serial, run);
  };
  const auto on_gpu = [](const char* name, Function* run) {
    return built_in<WalkAdapter>(name, Role::study, Processor::gpu, run);
  };
  static const std::vector<Variant> all = {
      on_cpu("sound", walk),
      on_cpu("best_at_256", best_at_256).with_blocks({128, 256, 512}),
      on_cpu("idle", idle),
      on_cpu("one_wrong", one_wrong),
      on_cpu("crash", crash),
      on_cpu("hang", hang),
      on_cpu("hog", hog),
      on_cpu("cuda_error", cuda_error),
      on_cpu("host_leak", host_leak),
      on_gpu("gpu_sound", VOXPIX_IF_CUDA(gpu_sound)),
      on_gpu("gpu_side_stream", VOXPIX_IF_CUDA(gpu_side_stream)),
      on_gpu("overrun", VOXPIX_IF_CUDA(overrun)),
      on_gpu("leak", VOXPIX_IF_CUDA(leak)),
      on_gpu("race", VOXPIX_IF_CUDA(race)),
      on_gpu("uninitialised", VOXPIX_IF_CUDA(uninitialised)),
      on_gpu("bad_barrier", VOXPIX_IF_CUDA(bad_barrier))};
  return all;
}

class Cycle final : public Workload {
 public:
  Cycle(int nodes, int laps)
      : nodes_(nodes), laps_(laps), next_(nodes * kStride), salt_(kSaltBytes) {
    std::vector<std::uint32_t> order(nodes);  // ends at node 0, where the walk starts
    for (int node = 0; node < nodes; ++node) order[node] = (node + 1) % nodes * kStride;
    datasets::Random random(1);
    for (int at = nodes - 2; at > 0; --at) std::swap(order[at], order[random.integer(0, at)]);
    for (int at = 0; at < nodes; ++at) next_[order[at]] = order[(at + 1) % nodes];
  }

  InputSummary summary() const override {
    return {hash_bytes(next_.data(), next_.size() * sizeof next_[0]), 1.0 * nodes_};
  }

  Task task(const Variant& /*variant*/, Placement /*placement*/) override {
    Task task{"walk",
              {ArraySpec::of(Content::constant, {1, nodes_ * kStride}, next_.data()),
               ArraySpec::of(Content::pixels, {1, kSaltBytes}, salt_.data()),
               ArraySpec::of<std::uint32_t>(Content::output, {1, nodes_})},
              {{{"laps", 1.0 * laps_}}}};
    task.placement = Placement::resident;
    return task;
  }

  Verdict judge(const Task& task, const Evidence& found) override {
    Task one_lap = task;
    one_lap.parameters.values["laps"] = 1.0;
    Verdict verdict{"", false, {{"wrong_nodes", 0}}, {}, {8.0 * nodes_, 1.0 * nodes_ * laps_}};
    verdict.fault =
        oracle_.check(one_lap, found.seed, [&](const Evidence& expected) -> std::string {
          if (found.digest == expected.digest) return "";
          const auto* visited = kept_rows<std::uint32_t>(task, found, 2);
          if (visited == nullptr) return "some nodes are wrong";
          const int wrong = std::inner_product(visited, visited + nodes_,
                                               kept_rows<std::uint32_t>(task, expected, 2), 0,
                                               std::plus<>(), std::not_equal_to<>());
          verdict.accuracy["wrong_nodes"] = wrong;
          return "wrong nodes: " + std::to_string(wrong);
        });
    return verdict;
  }

 private:
  std::int64_t nodes_;
  int laps_;
  std::vector<std::uint32_t> next_;
  std::vector<std::uint8_t> salt_;
  Oracle oracle_{variants()[0], variants()[0]};
};

std::unique_ptr<Workload> load(const Settings& settings) {
  const char* slowdown = std::getenv("VOXPIX_CANARY_SLOWDOWN");
  const double percent = 100 + (slowdown != nullptr ? std::strtod(slowdown, nullptr) : 0);
  return std::make_unique<Cycle>(settings.integer("nodes"),
                                 settings.number("laps") * percent / 100);
}

}  // namespace
}  // namespace canary

Problem canary_problem() {
  return {"canary",
          {{"nodes", Axis::Kind::integer, 128.0, "Nodes in the cycle", 1, 1e6},
           {"laps", Axis::Kind::integer, 1000.0, "Times round it", 1, 1e8}},
          canary::variants(),
          canary::load,
          {Settings{{{"nodes", 33.0}, {"laps", 1.0}}}}};
}

}  // namespace voxpix::harness
