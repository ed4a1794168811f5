#include "measure/run/loaded_input.hpp"

#include <random>

#include <voxpix/error.hpp>

#include "problems/hash.hpp"
#include "real_data.hpp"
#include "runner/machine/cpu.hpp"
#include "runner/serve.hpp"

namespace voxpix::harness {
namespace {

/// Beside this, nothing that a warm-up saves counts, unless the first run loads or compiles code.
constexpr double kSlowMs = 1000;

Json failure(const std::string& status, const std::exception& error) {
  return {{"status", status}, {"reason", error.what()}};
}

Json to_json(const Figures& figures) {
  Json object = Json::object();
  for (const auto& [name, value] : figures) object[name] = rounded(value);
  return object;
}

Json to_json(const std::vector<double>& values, int digits) {
  Json list = Json::array();
  for (const double value : values) list.push_back(rounded(value, digits));
  return list;
}

Json to_json(const Request& request, Measurement measured, Verification verified) {
  Verdict& verdict = verified.verdict;
  Json reply = {{"status", verdict.fault.empty() ? "verified" : "wrong"}};
  if (!verdict.fault.empty()) reply["reason"] = verdict.fault;
  for (const auto& [name, values] : measured.soak)
    reply[name] = std::vector<std::int64_t>(values.begin(), values.end());
  if (request.mode == Mode::soak) return reply;
  reply["clock"] = measured.by_events ? "events" : "host";
  reply["judged_by"] = request.task.has_tolerance ? "tolerance" : "reference";
  verdict.accuracy.merge(measured.reported);  // which cannot replace what the judge found
  reply["accuracy"] = to_json(verdict.accuracy);
  for (const auto& [name, values] : verdict.curves) reply["curves"][name] = to_json(values, 6);
  reply["work"] = to_json({{"bytes", verdict.work.bytes},
                           {"operations", verdict.work.operations},
                           {"link_bytes", verdict.work.link_bytes}});
  if (!measured.device_memory.empty()) reply["device_memory"] = to_json(measured.device_memory);
  if (!measured.utilisation.empty()) reply["utilisation"] = to_json(measured.utilisation);
  if (!measured.energy.empty()) reply["energy"] = to_json(measured.energy);
  if (!measured.stages.empty()) reply["stages"] = to_json(measured.stages);
  if (const std::uint64_t digest = measured.evidence[0].digest;
      digest != 0 && !request.task.has_tolerance) {
    reply["output"] = hash_text(digest);
  }
  reply["repeat"] = {{"samples_ms", to_json(measured.samples.ms, 5)},
                     {"stopped", measured.samples.stopped},
                     {"judged", verified.judged},
                     {"seed", request.seed}};
  reply["repeat"].update(to_json(measured.conditions));
  return reply;
}

}  // namespace

LoadedInput::LoadedInput(const Input& input) : input_(input) {
  try {
    workload_ = input.of->problem->load(input.settings);
    const InputSummary summary = workload_->summary();
    summary_ = {{"hash", hash_text(summary.hash)},
                {"size", static_cast<std::uint64_t>(summary.size)}};
  } catch (const datasets::MissingData& missing) {
    summary_ = failure("skipped", missing);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text_of(input) + ": " + error.what());
  } catch (const std::exception& error) {
    summary_ = failure(status_for(error), error);
  }
}

Json LoadedInput::run(const Configuration& configuration, const Run& run, Worker* worker) {
  if (!workload_) return summary_;
  try {
    return run_or_throw(configuration, run, worker);
  } catch (const ChangedFile&) {
    throw;
  } catch (const std::exception& error) {
    return failure(status_for(error), error);
  }
}

Json LoadedInput::run_or_throw(const Configuration& configuration, const Run& run, Worker* worker) {
  const Variant& variant = *configuration.variant;
  const bool on_gpu = variant.processor == Processor::gpu;
  std::random_device entropy;
  // A GPU variant's threads only copy, and are not the sweep's to choose.
  Request request{variant.name,
                  workload_->task(variant, placement_of(configuration.scope)),
                  configuration.scope,
                  on_gpu ? cpu::threads() : configuration.threads,
                  configuration.block,
                  run.mode,
                  run.count,
                  run.sampling,
                  Seed{entropy()} << 16,
                  on_gpu || variant.plugin ? 0 : kSlowMs,
                  configuration.utilisation,
                  configuration.energy ? run.sampling.energy_s : 0,
                  variant.role == Role::ours,
                  run.give_up_ms};
  if (!run.has_guards) request.task.guard_bytes = 0;

  Measurement measured;
  if (worker == nullptr) {
    measured = measure(variant.entry, request);
  } else {
    if (!bases_) bases_.emplace(request.task);
    const double planned_s = run.mode != Mode::timed ? kPaceSeconds * run.count
                             : request.scope == Scope::paced
                                 ? kPaceSeconds * run.sampling.paced_frames
                                 : run.sampling.budget_s;
    cpu::wait_until_quiet();
    std::vector<std::string> blobs;
    Json reply = worker->ask(
        {{"do", "measure"}, {"request", Json(to_message(request))}, {"bases", bases_->path()}},
        run.sampling.timeout_s + planned_s + 2 * request.energy_s, &blobs);
    if (reply.contains("status")) return {{"status", reply["status"]}, {"reason", reply["reason"]}};
    measured = measurement_from(reply, std::move(blobs));
  }
  Verification verified = verify(*workload_, request.task, measured.evidence, run.effort);
  const std::pair kind(request.task.operation, request.task.placement);
  if (request.task.has_tolerance && verified.verdict.fault.empty() &&
      sound_tolerances_.count(kind) == 0) {
    require_that_shortcuts_fail(*workload_, request.task, measured.evidence[0]);
    sound_tolerances_.insert(kind);
  }
  return to_json(request, std::move(measured), std::move(verified));
}

}  // namespace voxpix::harness
