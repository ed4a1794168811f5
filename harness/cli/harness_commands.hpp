#pragma once

#include <cmath>
#include <string>

#include "cli/command.hpp"
#include "measure/checks/sanitizer_jobs.hpp"
#include "measure/plan/plan.hpp"

namespace voxpix::cli {

struct ListOptions {
  harness::Names problems;
  bool json = false;
};

struct DoctorOptions {
  bool require_gpu = false;
  bool json = false;
};

/// What `sweep`, `check`, `sanitize` and `soak` share.
struct RunOptions {
  std::string sweep_file;
  std::string folder;
  harness::Selection selection;
};

struct CheckOptions : RunOptions {
  bool for_sanitizer = false;
};

struct WorkerOptions {
  std::string library;
};

struct SweepOptions : RunOptions {
  harness::Overrides overrides;
  std::string shard = "0/1";
  double most_minutes = INFINITY;
  bool dry_run = false;
};

struct SanitizeOptions : RunOptions {
  harness::Sanitizer sanitizer;
  harness::Names tools;
};

struct SoakOptions : RunOptions {
  int frames = 10'000;
};

ExitStatus run_list(const ListOptions& options);
ExitStatus run_doctor(const DoctorOptions& options);
ExitStatus run_sweep(const SweepOptions& options);
ExitStatus run_summarise(const RunOptions& options);
ExitStatus run_worker(const WorkerOptions& options);
ExitStatus run_check(const CheckOptions& options);
ExitStatus run_sanitize(const SanitizeOptions& options);
ExitStatus run_soak(const SoakOptions& options);

}  // namespace voxpix::cli
