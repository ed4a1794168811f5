#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include "measure/checks/sanitizer_jobs.hpp"
#include "measure/records/json.hpp"
#include "measure/records/run_folder.hpp"

namespace voxpix::harness {
namespace {

const std::string kBanner = "========= COMPUTE-SANITIZER\n";

std::string summary(int errors) {
  return "========= ERROR SUMMARY: " + std::to_string(errors) + " errors\n";
}

std::string bad_read(const std::string& function,
                     const std::string& host_frame = "main in voxpix") {
  return "========= Uninitialized __global__ memory read of size 4 bytes\n=========     at " +
         function + "+0x70 in file.cu:9\n=========     by thread (0,0,0) in block (0,0,0)\n" +
         "=========         Host Frame: " + host_frame + "\n========= \n";
}

std::string verdict(const std::string& log, int code, int signal = 0) {
  return judge_sanitizer(kBanner + log, Ending{code, signal}).verdict;
}

TEST(SanitizerLog, CleanNeedsAZeroExitAndASummaryOfNoErrors) {
  EXPECT_EQ(verdict(summary(0), 0), "clean");
  EXPECT_EQ(verdict("========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)", 0),
            "clean");
  EXPECT_EQ(verdict("========= RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)", 0),
            "failed");
  EXPECT_EQ(verdict("", 0), "failed");
  EXPECT_EQ(verdict("ERROR SUMMARY: 0 errors\n", 0), "failed");  // the program's own words
  EXPECT_EQ(verdict(summary(1), 0), "failed");
  EXPECT_EQ(verdict(summary(0), 1), "failed");
  EXPECT_EQ(verdict(summary(0), 0, 11), "failed");
  EXPECT_EQ(judge_sanitizer(summary(0), std::nullopt).verdict, "timed_out");
}

TEST(SanitizerLog, AFindingBelongsToTheCodeAtFault) {
  const auto owner = [](const std::string& report) {
    return judge_sanitizer(report + summary(1), Ending{kFindingsExitCode}).findings.at(0).owner;
  };
  EXPECT_EQ(owner(bad_read("void cub::Scan<voxpix::Cell>(voxpix::Cell *)")), "nvidia");
  EXPECT_EQ(owner(bad_read("thrust::pair<int, int> voxpix::find(cub::Arg)")), "voxpix");
  EXPECT_EQ(owner(bad_read("pcl::device::search(int)")), "pcl");
  EXPECT_EQ(owner(bad_read("Filter(int)", "nppiFilter in libnppif.so.13")), "nvidia");
  EXPECT_EQ(owner(bad_read("nameless(int)")), "voxpix");
  EXPECT_EQ(owner("========= Error: Race reported between Write access at pcl::f()+0x10\n"
                  "=========     and Read access at pcl::f()+0x20 [4 hazards]\n"),
            "pcl");
}

TEST(SanitizerLog, TheirsNeedsEveryErrorToBeTheirsAndARightResult) {
  const auto bad_copy = [](const std::string& caller) {
    return "========= Host API memory access error at host access to 0x7f00 of size 16 bytes\n"
           "=========     Saved host backtrace up to driver entry point at error\n"
           "=========         Host Frame: cudaMemcpyAsync [0x2d844c] in voxpix\n"
           "=========         Host Frame: " +
           caller +
           " [0x2f2236] in voxpix\n"
           "=========         Host Frame: voxpix::f() [0x1bee4d] in voxpix\n" +
           summary(1);
  };
  EXPECT_EQ(verdict(bad_copy("pcl::device::OctreeImpl::build()"), kFindingsExitCode), "theirs");
  EXPECT_EQ(verdict(bad_copy("pcl::gpu::DeviceMemory::download(void*)"), kFindingsExitCode),
            "findings");
  const std::string theirs = bad_read("cub::Scan()");
  EXPECT_EQ(verdict(theirs + summary(1), kFindingsExitCode), "theirs");
  EXPECT_EQ(verdict(theirs + summary(1), 1), "findings");
  EXPECT_EQ(verdict(theirs + summary(2), kFindingsExitCode), "findings");
  EXPECT_EQ(verdict(theirs + bad_read("voxpix::f()") + summary(2), kFindingsExitCode), "findings");
}

TEST(SanitizerLog, ReadsTheBacktracesOfCuda12) {
  const auto finding = [](const std::string& report) {
    return judge_sanitizer(report + summary(1), Ending{kFindingsExitCode}).findings.at(0);
  };
  const auto bad_copy = [](const std::string& caller) {
    std::string report = "========= Host API memory access error at host access to 0x7f00\n";
    for (const std::string& frame :
         Names{" ", "libcudart_static_1310e5 ", "__cudart590 ", "cudaMemcpy ",
               "pcl::gpu::DeviceMemory::download(void*) const ", caller}) {
      report += "=========     Host Frame:" + frame +
                "[0x2e8fa0]\n=========                in /opt/voxpix\n";
    }
    return report;
  };
  for (const char* caller :
       {"pcl::device::build() ", "/voxpix/pcl/octree.cu:71:pcl::device::build() ",
        "pcl::device::build() in /voxpix/pcl/octree.cu:71 "}) {
    EXPECT_EQ(finding(bad_copy(caller)).where, "pcl::device::build") << caller;
    EXPECT_EQ(finding(bad_copy(caller)).owner, "pcl") << caller;
  }
  EXPECT_EQ(finding(bad_copy("voxpix::f(pcl::Cloud) ")).owner, "voxpix");

  const std::string read = "========= Invalid __global__ read of size 4 bytes\n=========     at ";
  EXPECT_EQ(
      finding(read + "0x70 in /home/voxpix/cub/scan.cuh:9:void cub::Scan<int>(int *)\n").owner,
      "nvidia");
  EXPECT_EQ(finding(read + "0x70 in /opt/k.cu:9:voxpix::find(cub::Arg)\n").owner, "voxpix");
}

/// With a shell script in compute-sanitizer's place.
class Sanitize : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// `cases` are those of a `case` on the script's arguments; any others are clean.
  bool run(const std::string& cases, const Names& tools = {}) {
    std::filesystem::create_directories(folder);
    std::ofstream(sanitizer.program)
        << "#!/bin/sh\nfind() { echo '" << bad_read("voxpix::f()") << summary(1)
        << "'; exit 86; }\n"
        << "case \"$*\" in\n--version) echo Version 1;;\n"
        << cases << "\n"
        << "*memcheck*full*--padding*overrun | *memcheck*leak | *racecheck*race | "
        << "*initcheck*uninitialised | *synccheck*bad_barrier) find;;\n"
        << "*) echo '" << summary(0) << "';;\nesac\n";
    std::filesystem::permissions(sanitizer.program, std::filesystem::perms::owner_all);
    return record(tools);
  }

  bool record(const Names& tools) {
    const auto subjects = corner_subjects({{}, {"canary"}, {"gpu_sound"}});
    const bool passed = record_jobs(plan_jobs(subjects, tools), sanitizer, folder);
    document = read_document(folder + "/sanitizer.json", "voxpix-sanitizer");
    return passed;
  }

  std::string variant_verdict() { return document["variants"][0]["verdict"]; }

  const std::string folder = testing::TempDir() + "voxpix-sanitize-" + std::to_string(getpid());
  Sanitizer sanitizer{folder + "/fake", "", 2, 60};
  Json document;
};

TEST_F(Sanitize, ResumingRunsOnlyTheJobsThatHaveNotPassed) {
  EXPECT_FALSE(run("*racecheck*gpu_sound) find;;", {"memcheck", "racecheck"}));
  sanitizer.resume = true;
  EXPECT_TRUE(run("*memcheck*) exit 1;;"));
  EXPECT_EQ(variant_verdict(), "clean");
}

TEST_F(Sanitize, AVariantIsCleanOnceAllFourToolsAre) {
  EXPECT_TRUE(run("", {"memcheck"}));
  EXPECT_EQ(variant_verdict(), "incomplete");
  EXPECT_TRUE(run(""));
  EXPECT_EQ(variant_verdict(), "clean");
  EXPECT_EQ(document["jobs"].size(), 4);
  EXPECT_EQ(document["canaries"].size(), 5);
  EXPECT_EQ(document["sanitizer"].get<std::string>(), "Version 1");
}

TEST_F(Sanitize, OneToolsFindingSpoilsTheVariantAndIsKept) {
  EXPECT_FALSE(run("*initcheck*gpu_sound) find;;"));
  EXPECT_EQ(variant_verdict(), "findings");
  EXPECT_TRUE(std::filesystem::exists(folder + "/sanitizer/canary-gpu_sound-initcheck.log"));
}

TEST_F(Sanitize, AFindingReachesTheSummaryBeforeTheNextJobStarts) {
  {
    const RunFolder swept(folder);
    Json run = swept.open("run");
    run.update(Json::parse(R"({"hosts": [], "sweep": {"inputs": ["a"]},
      "shard": {"index": 0, "count": 1}})"));
    write_json(swept.file("run.json"), run);
    Json record = new_document("voxpix-record");
    record.update(Json::parse(R"({"id": "a", "case": "a", "problem": "canary", "label": "",
      "varied": [], "points": [{"variant": "gpu_sound", "processor": "gpu", "status": "verified"}]})"));
    write_json(swept.file("records/a.json"), record);
  }
  sanitizer.parallel_jobs = 1;
  run("*racecheck*gpu_sound) find;; *synccheck*gpu_sound) grep -q false,verified,findings " +
      folder + "/summary.csv && echo '" + summary(0) + "';;");
  EXPECT_EQ(document["jobs"].back()["tool"], "synccheck");
  EXPECT_EQ(document["jobs"].back()["verdict"], "clean");
}

TEST_F(Sanitize, OnlyMemcheckKeepsAllHostThreads) {
  setenv("OMP_NUM_THREADS", "2", 1);
  const std::string clean = "echo '" + summary(0) + "'";
  EXPECT_TRUE(run("*memcheck*gpu_sound) [ $OMP_NUM_THREADS = 2 ] && " + clean +
                  ";; *gpu_sound) [ $OMP_NUM_THREADS = 1 ] && " + clean + ";;"));
  unsetenv("OMP_NUM_THREADS");
}

TEST_F(Sanitize, ACanaryThatGetsAwayFailsTheRun) {
  EXPECT_FALSE(run("*' race') echo '" + summary(0) + "';;"));
  EXPECT_EQ(variant_verdict(), "clean");
}

TEST_F(Sanitize, ACrashATimeOutAndAMissingSanitizerNeverPass) {
  EXPECT_FALSE(record({}));
  EXPECT_EQ(variant_verdict(), "no_sanitizer");
  EXPECT_FALSE(run("*synccheck*gpu_sound) kill -9 $$;;"));
  EXPECT_EQ(variant_verdict(), "failed");
  sanitizer.timeout_s = 0.5;
  EXPECT_FALSE(run("*gpu_sound) sleep 100;;", {"synccheck"}));
  EXPECT_EQ(variant_verdict(), "timed_out");
}

}  // namespace
}  // namespace voxpix::harness
