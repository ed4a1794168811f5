#pragma once

#include <cmath>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <voxpix/edge_types.hpp>
#include <voxpix/execution.hpp>
#include <voxpix/lcm_types.hpp>

#include "files/cloud.hpp"
#include "measure/checks/sanitizer_jobs.hpp"
#include "measure/plan/plan.hpp"
#include "measure/records/json.hpp"

// Each command's work is behind a plain struct of options, which flags.cpp fills.
namespace voxpix::cli {

/// `negative` means that it ran and the answer is no.
enum class ExitStatus { success = 0, negative = 1, bad_input = 2, unavailable = 3 };

using Command = std::function<ExitStatus()>;

/// What the four algorithms' commands share.
struct AlgorithmOptions {
  std::string variant;  // empty for the default
  Execution execution;
  bool json = false;
  bool overwrite_input = false;
};

struct InfoOptions {
  std::string file;
  datasets::CloudOptions reading;
  bool json = false;
};

struct AddOptions : AlgorithmOptions {
  std::string cloud;
  std::string output;
  std::string offset = "2,3,4";
  datasets::CloudOptions reading;
};

struct NdtOptions : AlgorithmOptions {
  std::string target;
  std::string source;
  std::string output;
  std::string guess;
  std::vector<double> voxel_sizes;  // empty, like the zero below, for the library's default
  std::string neighbours = "faces";
  int max_iterations = 0;
  std::optional<double> downsample;
  double search_radius = -1;  // negative for no search
  datasets::CloudOptions reading;
};

struct TrackOptions : AlgorithmOptions {
  std::vector<std::string> scans;
  std::string output;
  std::string format = "kitti";
  std::string map;
  std::string guess;
  std::optional<double> search_radius;
  std::string save_map;
  std::string picture;
  std::vector<double> voxel_sizes;
  std::optional<double> leaf;
  std::optional<double> radius;
  bool ignores_times = false;
  datasets::CloudOptions reading;
};

struct EdgeOptions : AlgorithmOptions {
  edge::Parameters parameters;
  std::string image;
  std::string output;
  std::string magnitude;  // each map is saved if it has a path
  std::string direction;
  std::string dx;
  std::string dy;
  bool colour = false;
};

struct LcmOptions : AlgorithmOptions {
  std::vector<std::string> images;
  lcm::Parameters parameters;
  std::string mask;
  std::string map;
  std::string marked;
  bool csv = false;
};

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
  double max_minutes = INFINITY;
  bool dry_run = false;
  bool lists_plugins = false;
};

struct SanitizeOptions : RunOptions {
  harness::Sanitizer sanitizer;
  harness::Names tools;
};

struct SoakOptions : RunOptions {
  int frames = 10'000;
};

ExitStatus run_info(const InfoOptions& options);
ExitStatus run_add(const AddOptions& options);
ExitStatus run_ndt(const NdtOptions& options);
ExitStatus run_track(const TrackOptions& options);
ExitStatus run_edge(const EdgeOptions& options);
ExitStatus run_lcm(const LcmOptions& options);
ExitStatus run_list(const ListOptions& options);
ExitStatus run_doctor(const DoctorOptions& options);
ExitStatus run_sweep(const SweepOptions& options);
ExitStatus run_summarise(const RunOptions& options);
ExitStatus run_worker(const WorkerOptions& options);
ExitStatus run_check(const CheckOptions& options);
ExitStatus run_sanitize(const SanitizeOptions& options);
ExitStatus run_soak(const SoakOptions& options);

/// The command that the flags ask for. For `--help` and `--version` it has already printed that.
Command parse_command(int argc, char** argv);

using harness::Json;

inline void print_json(const Json& value) { std::cout << harness::json_text(value, 2) << '\n'; }

}  // namespace voxpix::cli
