#include <set>

#include <gmock/gmock.h>

#include "measure/canaries/canary.hpp"
#include "measure/records/record.hpp"
#include "support/runs.hpp"

namespace voxpix::harness {
namespace {

using testing::HasSubstr;

const Settings kPicture{{{"width", 200.0}, {"height", 120.0}, {"max_differing", 0.01}}};
const Settings kStreet{{{"points", 8000.0}}};

Run timed(int samples = 30) {
  Run run;
  run.sampling.min_samples = run.sampling.max_samples = samples;
  run.sampling.budget_s = 100;
  run.effort.seconds = 100;
  return run;
}

struct Caught {
  const char* variant;
  const char* reason;
};

class Cheat : public testing::TestWithParam<Caught> {};

TEST_P(Cheat, IsRecordedAsWrong) {
  const Variant& variant = find_variant(cheats(), std::string("canary_") + GetParam().variant);
  const std::string& problem = variant.operations[0];
  const Json reply = run_once(problem, variant.name, problem == "ndt" ? kStreet : kPicture,
                              Scope::end_to_end, timed(problem == "ndt" ? 8 : 14));
  EXPECT_EQ(reply.at("status"), "wrong");
  EXPECT_THAT(reply.value("reason", ""), HasSubstr(GetParam().reason));
}

INSTANTIATE_TEST_SUITE_P(
    Canaries, Cheat,
    testing::Values(Caught{"computes_once", " input (seed "},
                    Caught{"computes_once_inexact", "pixels of the edges differ"},
                    Caught{"remembers_by_thumbnail", " input (seed "},
                    Caught{"zeros", " input (seed "},
                    Caught{"zeros_inexact", "pixels of the edges differ"},
                    Caught{"one_in_seven", " input (seed "},
                    Caught{"inverts_input", "it changed its input"},
                    Caught{"past_the_end", "it wrote outside"}, Caught{"late_thread", ""},
                    Caught{"keeps_map", "degrees off"}, Caught{"returns_guess", "degrees off"},
                    Caught{"same_pose", "degrees off"}, Caught{"same_correction", "degrees off"}),
    [](const auto& row) { return row.param.variant; });

TEST(Cheats, AKernelFittedToOnePictureFailsOnAnUnrelatedOne) {
  const Settings sparse{{{"width", 64.0}, {"height", 400.0}, {"density", 0.002}}};
  EXPECT_THAT(
      run_once("edge", "canary_fitted", sparse, Scope::resident, timed()).value("reason", ""),
      HasSubstr("on an unrelated input"));
}

/// What a variant finds when it is called.
struct Seen {
  std::set<std::string> inputs;
  int calls = 0;
  int poisoned = 0;
};

TEST(Cheats, EveryCallFindsPoisonAndAnInputThatNoOtherHad) {
  // So these two must compute every time, and are rightly verified.
  for (const char* name : {"canary_only_if_poisoned", "canary_remembers_by_content"}) {
    EXPECT_EQ(run_once("edge", name, kPicture, Scope::resident, timed()).at("status"), "verified");
  }
  static Seen seen;
  voxpix_variant spy{};
  spy.run = [](void*, const voxpix_call* call) -> std::int32_t {
    ++seen.calls;
    seen.inputs.emplace(static_cast<const char*>(call->arrays[0].data), 200);
    auto* first = static_cast<std::uint8_t*>(call->arrays[1].data);
    seen.poisoned += std::exchange(*first, 0) == 0xa5 ? 1 : 0;
    return VOXPIX_OK;
  };
  const Input input = input_of("edge", kPicture);
  const auto workload = input.of->problem->load(input.settings);
  const Task task = workload->task(input.of->problem->variants[0], Placement::resident);
  measure(spy, {"spy", task, Scope::resident, 1, 0, Mode::timed, 0, timed().sampling});
  EXPECT_GT(seen.calls, 30);
  EXPECT_EQ(seen.inputs.size(), seen.calls);
  EXPECT_EQ(seen.poisoned, seen.calls);
}

TEST(Cheats, AnHonestVariantHasEverySampleJudgedUnderANewSeed) {
  const Json one = run_once("edge", "cpu", kPicture, Scope::resident, timed(40)).at("repeat");
  EXPECT_EQ(one.at("judged"), 40);
  EXPECT_NE(one.at("seed"), run_once("edge", "cpu", kPicture).at("repeat").at("seed"));
}

TEST(Cheats, AToleranceThatZerosPassRanksNobody) {
  const Settings lax{{{"width", 200.0}, {"height", 120.0}, {"max_differing", 0.5}}};
  const Json reply = run_once("edge", "canary_zeros_inexact", lax, Scope::resident, timed());
  EXPECT_EQ(reply.at("status"), "skipped");
  EXPECT_THAT(reply.value("reason", ""), HasSubstr("an answer of zeros would pass"));
}

TEST(Cheats, AToleranceThatTheGuessPassesRanksNobody) {
  const Json reply =
      run_once("ndt", "canary_returns_guess",
               {{{"points", 8000.0}, {"within_metres", 5.0}, {"within_degrees", 45.0}}},
               Scope::resident, timed(3));
  EXPECT_THAT(reply.value("reason", ""), HasSubstr("the guess would pass"));
}

Json finished_point(double ms, double waiting_share = 0) {
  const Json repeat = {
      {"samples_ms", {ms}}, {"judged", 1}, {"cpu_ms", 2 * ms}, {"waiting_share", waiting_share}};
  const Json point = {
      {"status", "verified"},     {"processor", "serial"},    {"threads", 1},
      {"judged_by", "reference"}, {"work", {{"bytes", 1e9}}}, {"repeats", {repeat}}};
  Json record = {{"problem", "add"}, {"points", {point}}};
  finish_record(
      record,
      parse_json(R"({"cpu": [{"copy_gb_per_s": 10, "cached_gb_per_s": 100, "gflop_per_s": 1}]})"));
  return record["points"][0];
}

TEST(Cheats, ATimeAtTenTimesTheCeilingIsRefused) {
  EXPECT_EQ(finished_point(11)["status"], "verified");
  EXPECT_EQ(finished_point(9)["status"], "wrong");
}

TEST(Cheats, ARecordShowsFewSamplesHiddenThreadsAndABusyMachine) {
  EXPECT_EQ(finished_point(100)["few_judged"], true);
  EXPECT_EQ(finished_point(100)["cores_used"], 2);
  EXPECT_FALSE(finished_point(100).contains("busy"));
  EXPECT_EQ(finished_point(100, 0.5)["busy"], true);
}

}  // namespace
}  // namespace voxpix::harness
