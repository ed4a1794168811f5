#include "measure/checks/checks.hpp"

#include <algorithm>
#include <cstdio>

#include "measure/records/json.hpp"
#include "measure/records/run_folder.hpp"
#include "measure/run/loaded_input.hpp"
#include "measure/worker/worker_pool.hpp"
#include "runner/machine/cpu.hpp"

namespace voxpix::harness {
namespace {

/// Over the second half of the frames. A leak goes on there, and the driver's own queues, which
/// can grow once after thousands of launches, do not.
constexpr double kFlatBytes = 1 << 19;

/// On many threads the allocator alone can move the resident set by kFlatBytes. So a small excess
/// gets this many times the frames and the allowance: a leak grows with them, and noise does not.
constexpr int kLonger = 4;

double late_growth(const Json& soak) {
  const auto growth = [](const Json& tenths) {
    return tenths.back().get<double>() - tenths[4].get<double>();
  };
  return std::max(growth(soak["host_bytes"]), growth(soak["device_bytes"]));
}

/// The one of middling size: the least may be empty, and the largest slow.
const Input& typical_input(const Subject& subject) {
  if (subject.inputs.size() == 1) return subject.inputs[0];
  std::multimap<double, const Input*> by_size;
  for (const Input& input : subject.inputs)
    by_size.emplace(LoadedInput(input).summary().value("size", 0.0), &input);
  return *std::next(by_size.begin(), by_size.size() / 2)->second;
}

Json soak_one(const Subject& subject, int frames, Worker& worker) {
  Json entry = {{"problem", subject.problem->name},
                {"variant", subject.variant->name},
                {"input", subject.name}};
  if (const std::string reason = subject.variant->unavailable_reason(); !reason.empty()) {
    entry.update({{"status", "skipped"}, {"reason", reason}});
    return entry;
  }
  const Input& input = typical_input(subject);
  const auto soak_for = [&](int times) {
    Json soak = LoadedInput(input).run({subject.variant, Scope::end_to_end, cpu::threads()},
                                       {Mode::soak, times * frames, input.of->sampling}, &worker);
    if (soak.contains("frames")) soak["flat"] = late_growth(soak) <= times * kFlatBytes;
    return soak;
  };
  const Json first = soak_for(1);
  const bool in_doubt = first.at("status") == "verified" && !first.value("flat", true) &&
                        late_growth(first) <= kLonger * kFlatBytes;
  entry.update(in_doubt ? soak_for(kLonger) : first);
  return entry;
}

}  // namespace

bool run_soaks(const std::vector<Subject>& subjects, int frames, const std::string& folder_path) {
  const RunFolder folder(folder_path);
  Json document = folder.open("soak");
  WorkerPool workers;
  bool passed = true;
  for (const Subject& subject : subjects) {
    const Json entry = soak_one(subject, frames, workers.get(subject.variant->plugin, 0));
    const std::string status = entry.at("status");
    const bool flat = entry.value("flat", false);
    passed = passed && (status == "skipped" || (status == "verified" && flat));
    const std::string detail = entry.value("reason", flat ? "memory is flat" : "memory grows");
    std::printf("%-40s %s: %s\n", subject.text().c_str(), status.c_str(), detail.c_str());
    std::fflush(stdout);
    put_entry(document["soaks"], entry, {"problem", "variant", "input"});
    write_json(folder.file("soak.json"), document);
  }
  return passed;
}

}  // namespace voxpix::harness
