#include <gmock/gmock.h>

#include "ndt/support.hpp"
#include "problems/ndt/variants.hpp"
#include "runner/motion.hpp"
#include "support/runs.hpp"

namespace voxpix::harness {
namespace {

using testing::HasSubstr;

const Settings kStreet{{{"points", 8000.0}}};

/// Moves the pose along x, and gives it its true score.
std::string fault_if_moved(const char* variant, double metres) {
  Spoiling solve("ndt", variant, kStreet);
  const Pose pose = Eigen::Translation3d(metres, 0, 0) * load_pose(solve.output<double>(kPoses));
  store_pose(pose, solve.output<double>(kPoses));
  if (auto* details = solve.output<SolveDetails>(kDetails)) {
    ndt::Registration registration({}, {Backend::cpu});
    registration.set_target(view_points(ndt::street().target));
    details->score = registration.evaluate(view_points(ndt::street().source), pose).score;
  }
  return solve.fault();
}

TEST(Judging, HoldsOurVariantsToTwoMillimetresAndAPeerToTheStatedAccuracy) {
  EXPECT_EQ(fault_if_moved("cpu", 0.001), "");
  EXPECT_THAT(fault_if_moved("cpu", 0.003), HasSubstr("differ from the reference"));
  EXPECT_EQ(fault_if_moved("canary_same_pose", 0.003), "");
  EXPECT_THAT(fault_if_moved("canary_same_pose", 0.08), HasSubstr("degrees off"));
}

TEST(Judging, NamesAWrongStatusAWrongScoreAndAPoseThatIsNone) {
  Spoiling solve("ndt", "cpu", kStreet);
  solve.output<SolveDetails>(kDetails)->status = static_cast<int>(ndt::Status::poor_fit);
  EXPECT_THAT(solve.fault(), HasSubstr("has the status poor_fit, and not converged"));
  solve.output<SolveDetails>(kDetails)->score *= 1.01;
  EXPECT_THAT(solve.fault(), HasSubstr("its pose scores"));
  solve.output<double>(kPoses)[0] *= 2;
  EXPECT_THAT(solve.fault(), HasSubstr("no rigid motion"));
}

TEST(Judging, RefusesTheReferencesOwnAnswerIfThatMissesTheTruth) {
  const Json reply = run_once("ndt", "reference", {{{"points", 8000.0}, {"within_metres", 1e-6}}});
  EXPECT_THAT(reply.value("reason", ""), HasSubstr("degrees off"));
}

TEST(Judging, TakesOnlyAConvergedAnswerOfTheReferenceForAMissingTruth) {
  const Settings settings = ndt_problem().with_defaults(kStreet);
  NdtInput input = load_ndt_input(settings);
  input.truths.clear();
  EXPECT_NO_THROW(NdtJudge(input, settings).truth());
  input.plain_guess = datasets::make_pose({0, 0, 0}, 0, 0, 90);
  EXPECT_THROW(NdtJudge(input, settings).truth(), Unavailable);
}

TEST(JudgingASearch, DoesNotExpectTheSecondTryThatOnlyAlignMakes) {
  SKIP_WITHOUT_DATA("clouds/room");
  Json reply = run_once("ndt", "cpu",
                        {{{"input", "room"},
                          {"task", "search"},
                          {"solves", 2.0},
                          {"start_metres", 0.1},
                          {"start_degrees", 2.0},
                          {"downsample", 0.3},
                          {"voxel_sizes", std::vector<double>{12, 4, 2}}}});
  EXPECT_EQ(reply["status"], "verified") << reply;
  EXPECT_EQ(reply["accuracy"]["against_reference"], 1);
}

}  // namespace
}  // namespace voxpix::harness
