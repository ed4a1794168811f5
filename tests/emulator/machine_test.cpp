#include <future>

#include <gmock/gmock.h>

#include <voxpix/ndt_tracker.hpp>

#include "cuda/context.hpp"
#include "emulator/machine.hpp"
#include "library/algorithms.hpp"

// What only the emulator can show: machines that we lack, and faults that would harm a real GPU.
namespace voxpix::test {
namespace {

using emulator::machine;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Execution kCuda{Backend::cuda};

class Machine : public testing::Test {
 protected:
  void SetUp() override { machine() = {}; }
  void TearDown() override { machine() = {}; }
};

// In a new process, since a GPU that has passed the probe is not probed again.
TEST_F(Machine, KernelsThatCannotLoadLeaveTheCpuAndSayWhy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto build_both = [] {
    machine().kernels_load = false;
    if (AllAlgorithms({}).registration.execution().backend != Backend::cpu) std::_Exit(1);
    try {
      const add::Adder adder({}, kCuda);
    } catch (const Unavailable& error) {
      std::cerr << error.what();
      std::_Exit(0);
    }
  };
  EXPECT_EXIT(build_both(), testing::ExitedWithCode(0), "cannot be loaded.*sm_75.*PTX.*Build with");
}

TEST_F(Machine, AnObjectKeepsToItsGpuFromAnyThread) {
  const auto expected = AllAlgorithms(kCuda).run();
  std::optional<AllAlgorithms> unnamed;
  device::OwnedStream stream{nullptr, device::destroy_stream};
  {
    const device::ScopedDevice second(1);
    stream = device::make_stream();
    unnamed.emplace(Execution{Backend::cuda, 0, 0, stream.get()});
  }
  AllAlgorithms named({Backend::automatic, 0, 0, nullptr, 1});
  machine() = {};
  for (AllAlgorithms* all : {&*unnamed, &named}) {
    EXPECT_EQ(all->canny.execution().device, 1);
    EXPECT_EQ(std::async(std::launch::async, [all] { return all->run(); }).get(), expected);
  }
  named.run();
  EXPECT_EQ(machine().launches[0], 0);
  EXPECT_EQ(device::current_device(), 0);
}

TEST_F(Machine, AGpuThatIsNotThereIsNamed) {
  EXPECT_THAT([] { add::Adder({}, {Backend::cuda, 0, 0, nullptr, 2}); },
              ThrowsMessage<Unavailable>(HasSubstr("there is no GPU 2")));
}

TEST_F(Machine, CooperativeGridsKeepToTheStreamsShare) {
  machine().resident_blocks = machine().stream_share = 1;
  const auto expected = AllAlgorithms(kCuda).run();
  EXPECT_EQ(machine().refused_launches, 0);

  machine().stream_share = emulator::Machine::kMultiprocessors;  // a driver that does not say
  EXPECT_EQ(AllAlgorithms(kCuda).run(), expected);
  EXPECT_GT(machine().refused_launches, 0);
}

TEST_F(Machine, NdtEndsThoughItsPointsKeepChanging) {
  Points points = yard(700, 1);
  const PointView on_device{points[0].data(), points.size(), sizeof points[0], Memory::device};
  ndt::Registration registration(yard_parameters(), kCuda);
  const Points others[] = {yard(700, 2, Pose(Eigen::Translation3d(40, 0, 0))), points};
  int changes = 0;
  machine().before_each_warp = [&] {
    const Points& next = others[++changes % 5 == 0 ? 0 : 1];
    std::copy(next.begin(), next.end(), points.begin());
  };
  registration.set_target(on_device);
  EXPECT_GT(registration.align(on_device, small_motion()).iterations, 0);

  machine().before_each_warp = {};
  const Points target = yard(3000, 1);
  registration.set_target(view_points(target));
  EXPECT_TRUE(registration.align(view_points(others[1]), small_motion()).converged());
}

TEST_F(Machine, AFewGuessesShareTheCardAndEndWhereEachWouldAlone) {
  machine().resident_blocks = machine().stream_share = 6;
  ndt::Registration registration(yard_parameters(), {Backend::cuda, 0, 64});
  const Points target = yard(3000, 1), source = yard(300, 2, small_motion());
  registration.set_target(view_points(target));
  const std::vector<Pose> guesses{Pose::Identity(), Pose(Eigen::Translation3d(500, 0, 0)),
                                  small_motion()};
  for (const int resident : {6, 5, 2}) {  // with fewer, the launch is refused and tried again
    machine().resident_blocks = resident;
    std::vector<ndt::Hypothesis> ends;
    registration.search(view_points(source), guesses, &ends);
    for (std::size_t at = 0; at < guesses.size(); ++at) {
      EXPECT_TRUE(ends[at].pose.isApprox(
          registration.search(view_points(source), {guesses[at]}).pose, 1e-3));
    }
  }
}

TEST_F(Machine, ATrackerNeitherWaitsNorAllocatesInTheUsualCase) {
  ndt::Tracker tracker({yard_parameters(), 0.2}, kCuda);
  for (int step = 0; step < 7; ++step) {
    if (step == 4) machine() = {};
    const Points scan =
        yard(step == 0 ? 2500 : 600, step, Pose(Eigen::Translation3d(0.2 * step, 0, 0)));
    ASSERT_TRUE(tracker.track(view_points(scan)).converged());
  }
  EXPECT_EQ(machine().allocations, 0);
  EXPECT_EQ(machine().waits, 0);  // the solver watches for its kernel's last store
}

// In several batches, each of which needs room for a cell a point.
TEST_F(Machine, AMapsMemoryFollowsItsCells) {
  const auto bytes_for = [](std::size_t count) {
    Points target(count);
    const Points first = yard(1500, 1), last = yard(1500, 2, Pose(Eigen::Translation3d(-20, 0, 0)));
    std::copy(first.begin(), first.end(), target.begin());
    std::copy_backward(last.begin(), last.end(), target.end());
    const std::size_t before = device::bytes_in_use();
    ndt::Registration tested({{1}}, kCuda), judge({{1}}, {Backend::cpu});
    const Points source = yard(200, 3);
    for (ndt::Registration* each : {&tested, &judge}) each->set_target(view_points(target));
    for (const double x : {0, 20}) {
      const Pose pose(Eigen::Translation3d(x, 0, 0));
      const auto found = tested.evaluate(view_points(source), pose),
                 expected = judge.evaluate(view_points(source), pose);
      EXPECT_NEAR(found.score, expected.score, 1e-3 * expected.score);
      EXPECT_EQ(found.target_dropped, count - 3000);
    }
    return device::bytes_in_use() - before;
  };
  EXPECT_LT(bytes_for(270'000), 32'000'000U);
}

TEST_F(Machine, InputsThatVaryInSizeNeitherAllocateNorClear) {
  AllAlgorithms all(kCuda);
  all.run(80);
  machine() = {};
  for (const int percent : {100, 120, 85}) all.run(percent);
  EXPECT_EQ(machine().allocations, 0);
  EXPECT_EQ(machine().fills, 0);
}

TEST_F(Machine, AReservedObjectAllocatesNothing) {
  AllAlgorithms all(kCuda);
  all.reserve(200);
  machine() = {};
  for (const int percent : {10, 200}) all.run(percent);
  EXPECT_EQ(machine().allocations, 0);
}

TEST_F(Machine, GrowingNeverWaitsForTheWholeGpu) {
  const auto expected = AllAlgorithms(kCuda).run(200);
  AllAlgorithms all(kCuda);
  all.run(20);
  machine() = {};
  EXPECT_EQ(all.run(200), expected);
  EXPECT_GT(machine().allocations, 0);
  EXPECT_EQ(machine().waiting_frees, 0);
}

TEST_F(Machine, AFullGpuCostsTheHeadroomFirstAndThenOnlyTheCall) {
  const std::vector<std::uint8_t> pixels = random_values<std::uint8_t>(64 * 64, 256);
  std::vector<std::uint8_t> edges(pixels.size());
  edge::Detector detector({}, kCuda);
  const auto detect = [&] {
    detector.detect({pixels.data(), 64, 64, 64}, {edges.data(), 64, 64, 64});
  };
  machine().max_allocation_bytes = pixels.size() - 1;
  EXPECT_THROW(detect(), CudaError);
  machine().max_allocation_bytes = pixels.size();
  detect();
  EXPECT_THAT(edges, testing::Contains(255));
}

TEST_F(Machine, ManagedMemoryIsLeftAloneWhileKernelsMayRun) {
  machine().shares_managed_memory = false;
  const Points points = yard(30'000, 1);
  auto* managed = static_cast<std::array<float, 4>*>(emulator::managed_memory());
  std::copy(points.begin(), points.end(), managed);
  const MutablePointView view{managed->data(), points.size(), sizeof points[0]};

  ndt::Registration registration(yard_parameters(), kCuda);
  registration.set_target(view.slice(0, 3000));
  EXPECT_TRUE(registration.align(view.slice(3000, 700)).converged());
  EXPECT_EQ(managed[0], points[0]);

  add::Adder({}, kCuda).apply(view);
  EXPECT_EQ(managed[points.size() - 1][0], points.back()[0] + 2);
}

}  // namespace
}  // namespace voxpix::test
