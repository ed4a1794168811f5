#include "measure/run/sweep.hpp"

#include <cstdio>
#include <numeric>

#include "generators/random.hpp"
#include "measure/records/provenance.hpp"
#include "measure/records/record.hpp"
#include "measure/run/loaded_input.hpp"
#include "problems/hash.hpp"

namespace voxpix::harness {
namespace {

int share_of(double total, const Sampling& sampling, int repeat) {
  return static_cast<int>(std::ceil((total - repeat) / sampling.repeats));
}

/// Each sample comes from a process of its own.
Json measure_first_calls(LoadedInput& input, const Configuration& configuration, const Run& run,
                         int count) {
  Json reply;
  const Samples samples = take_samples(count, [&] {
    if (reply.is_null() || reply["status"] == "verified") {
      Worker worker(configuration.variant->plugin);
      reply = input.run(configuration, run, &worker);
    }
    return has_samples(reply["status"]) ? reply["repeat"]["samples_ms"][0].get<double>() : 0;
  });
  if (reply["status"] == "verified") {
    reply["repeat"].update({{"samples_ms", samples.ms}, {"judged", count}});
  }
  return reply;
}

Json take_repeat(WorkerPool& workers, LoadedInput& input, const Configuration& configuration,
                 Run run, int repeat) {
  Sampling& sampling = run.sampling;
  if (configuration.scope == Scope::first_call) {
    workers.make_room();
    return measure_first_calls(input, configuration, run,
                               share_of(sampling.first_calls, sampling, repeat));
  }
  sampling.paced_frames = share_of(sampling.paced_frames, sampling, repeat);
  return input.run(configuration, run, &workers.get(configuration.variant->plugin, repeat));
}

/// The least of several noisy medians is too low, so these samples only pick; fresh ones are
/// reported. A block size that fails settles the configuration. Any other tuning may trade accuracy
/// for time, so one that is wrong, or far slower than one that is right, is only passed over.
bool pick_tuning(WorkerPool& workers, LoadedInput& input, Configuration configuration,
                 const Sampling& sampling, Json& entry) {
  constexpr double kFarSlower = 1.5;
  const Variant& variant = *configuration.variant;
  configuration.utilisation = configuration.energy = false;
  Run run{Mode::timed, 0, sampling, {variant.tunes_block ? 3 : 30}};
  if (!variant.tunes_block) {
    // One or two samples would not show a tuning that is right only by luck.
    constexpr double kSamples = 30, kSeconds = 2;
    run.sampling.min_samples = run.sampling.max_samples = kSamples;
    run.sampling.budget_s = std::max(sampling.budget_s, kSeconds);
  }
  Json tried = Json::array(), failure;
  bool best_misses = true;
  double best_ms = INFINITY;
  for (const int tuning : variant.tunings) {
    configuration.block = tuning;
    const Stopwatch watch;
    const Json reply = take_repeat(workers, input, configuration, run, 0);
    const std::string status = reply.at("status");
    Json& trial = tried.emplace_back(Json{{"block", tuning}, {"status", status}});
    if (has_samples(status))
      trial["median_ms"] = rounded(median(reply.at("repeat").at("samples_ms")));
    const bool misses = status == "verified" && !variant.tunes_block &&
                        reply.at("accuracy").contains("missed_share");
    if (status == "verified" &&
        std::pair(misses, trial["median_ms"].get<double>()) < std::pair(best_misses, best_ms)) {
      best_misses = misses;
      best_ms = trial["median_ms"];
      entry["block"] = tuning;
      if (!variant.tunes_block) {
        run.sampling.timeout_s = std::min(sampling.timeout_s, 3 * watch.seconds() + 10);
        if (!misses) run.give_up_ms = kFarSlower * best_ms;
      }
    }
    if (status == "verified") continue;
    trial["reason"] = reply.at("reason");
    const bool is_abandoned = status == "timed_out" && run.sampling.timeout_s < sampling.timeout_s;
    const bool settles =
        status != "skipped" && (variant.tunes_block || (is_fault(status) && !is_abandoned));
    if (settles || (std::isinf(best_ms) && (failure.is_null() || status != "skipped"))) {
      failure = reply;
      entry["block"] = tuning;
    }
    if (!settles) continue;
    best_ms = INFINITY;
    break;
  }
  if (std::isinf(best_ms)) add_repeat(entry, failure);
  if (has_samples(entry["status"]) || !std::isinf(best_ms)) entry["picked_from"] = tried;
  return !std::isinf(best_ms);
}

/// In a process of its own, since tracing slows every later launch. A failure costs only the
/// stages.
void add_stages(WorkerPool& workers, LoadedInput& input, Configuration configuration,
                const Sampling& sampling, Json& entry) {
  workers.make_room();
  Worker worker(configuration.variant->plugin);
  configuration.utilisation = configuration.energy = false;
  const Json reply = input.run(configuration, {Mode::trace, 0, sampling}, &worker);
  if (reply.at("status") == "verified" && reply.contains("stages")) {
    entry["stages"] = reply["stages"];
  } else {
    entry["no_stages"] = reply.value("reason", "nothing ran on the GPU");
  }
}

/// The samples of a `paced` or `first_call` configuration are shared among the repeats, so some get
/// none.
bool takes_part(const Configuration& configuration, const Sampling& sampling, int repeat) {
  if (configuration.scope == Scope::paced) return repeat < sampling.paced_frames;
  return configuration.scope != Scope::first_call || repeat < sampling.first_calls;
}

/// Measures one repeat, at the tuning that `entry` names, into that entry of the record.
void measure_repeat(WorkerPool& workers, LoadedInput& input, const Sampling& sampling,
                    Configuration configuration, int repeat, Json& entry) {
  configuration.block = entry.at("block");
  configuration.utilisation = configuration.utilisation && repeat == 0;
  configuration.energy = configuration.energy && repeat == 0;
  const Effort effort{sampling.min_judged(), sampling.budget_s / sampling.repeats};
  const Json reply =
      take_repeat(workers, input, configuration, {Mode::timed, 0, sampling, effort}, repeat);
  add_repeat(entry, reply);
  if (configuration.stages && repeat == 0 && entry["status"] == "verified") {
    add_stages(workers, input, configuration, sampling, entry);
  }
}

/// A slow solver's trial has few samples, so a tuning that often misses can pass it. If it then
/// misses in a repeat, the next fastest that passed takes its place, and starts with no samples.
bool replace_lucky_tuning(Json& entry) {
  if (entry["status"] != "wrong" || entry.value("judged_by", "") != "tolerance") return false;
  if (!entry.contains("picked_from")) return false;
  Json trials = entry["picked_from"], next;
  for (Json& trial : trials) {
    if (trial["block"] == entry["block"])
      trial.update({{"status", "wrong"}, {"reason", entry["reason"]}});
    if (trial["status"] != "verified") continue;
    if (next.is_null() || trial["median_ms"] < next["median_ms"]) next = trial;
  }
  if (next.is_null()) return false;
  entry.update({{"block", next["block"]}, {"picked_from", trials}});
  entry.erase("reason");
  entry.erase("repeats");
  return true;
}

void measure_configuration(WorkerPool& workers, LoadedInput& input, const Sampling& sampling,
                           const Configuration& configuration, int repeat, Json& entry) {
  if (configuration.block == kBestBlock && repeat == 0 &&
      !pick_tuning(workers, input, configuration, sampling, entry))
    return;
  for (int due = repeat; due <= repeat;) {
    measure_repeat(workers, input, sampling, configuration, due++, entry);
    if (entry["status"] == "verified") continue;
    if (configuration.variant->tunes_block || !replace_lucky_tuning(entry)) return;
    due = 0;
  }
}

/// Another in each repeat, so that drift in the machine favours no variant.
std::vector<int> seeded_order(const Input& input, int repeat) {
  std::vector<int> order(input.of->configurations.size());
  std::iota(order.begin(), order.end(), 0);
  const std::uint64_t seed = static_cast<std::uint64_t>(input.of->sampling.seed) << 32 | repeat;
  datasets::Random random(hash_bytes(input.id.data(), input.id.size(), seed));
  for (int at = order.size() - 1; at > 0; --at) std::swap(order[at], order[random.integer(0, at)]);
  return order;
}

void skip_unwanted(const Input& input, Json& record) {
  const double size = record["input"].is_null() ? 0 : record["input"].value("size", 0.0);
  for (std::size_t at = 0; at < input.of->configurations.size(); ++at) {
    const Configuration& configuration = input.of->configurations[at];
    std::string reason = configuration.variant->unavailable_reason();
    if (reason.empty() && size > configuration.left_out_above) reason = configuration.left_out;
    if (!reason.empty())
      add_repeat(record["points"][at], {{"status", "skipped"}, {"reason", reason}});
  }
}

bool is_due(const Json& entry, std::size_t repeat) {
  if (entry.at("status") == "verified") return entry.at("repeats").size() <= repeat;
  return entry.value("status", "").empty();
}

/// Loads the input only if some configuration needs it.
Json start_record(const Input& input, std::optional<LoadedInput>& in_memory) {
  Json record = new_record(input);
  skip_unwanted(input, record);
  const auto due = [](const Json& entry) { return is_due(entry, 0); };
  if (std::none_of(record["points"].begin(), record["points"].end(), due)) return record;
  const Json& loaded = in_memory.emplace(input).summary();
  if (loaded.contains("status")) {
    for (Json& entry : record["points"]) {
      if (due(entry)) add_repeat(entry, loaded);
    }
    return record;
  }
  record["input"] = loaded;
  if (const Json files = hash_own_files(input); !files.empty()) record["input"]["files"] = files;
  skip_unwanted(input, record);
  return record;
}

/// What was measured before counts only if it was on this very machine and data.
Json resume_or_start(const std::string& partial_file, const Json& record) {
  Json partial = read_document(partial_file, "voxpix-partial");
  const auto same = [&](const char* key) { return partial["record"][key] == record.at(key); };
  if (same("id") && same("host") && same("input")) return partial;
  partial = new_document("voxpix-partial");
  partial["record"] = record;
  return partial;
}

}  // namespace

Json measure_input(const Input& input, const RunFolder& folder, const Json& ceilings,
                   WorkerPool& workers, Progress& progress) {
  progress.show(text_of(input));
  const Stopwatch watch;
  const std::string partial_file = folder.file("partial.json");
  std::optional<LoadedInput> loaded;
  Json partial = resume_or_start(partial_file, start_record(input, loaded));
  Json& record = partial["record"];
  const double earlier_s = record.value("seconds", 0.0);

  for (int repeat = 0; repeat < input.of->sampling.repeats; ++repeat) {
    for (const int at : seeded_order(input, repeat)) {
      const Configuration& configuration = input.of->configurations[at];
      Json& entry = record["points"][at];
      if (loaded && is_due(entry, repeat) &&
          takes_part(configuration, input.of->sampling, repeat)) {
        progress.show(text_of(input) + "/" + text_of(configuration));
        measure_configuration(workers, *loaded, input.of->sampling, configuration, repeat, entry);
        record["seconds"] = rounded(earlier_s + watch.seconds(), 3);
        write_json(partial_file, partial);
      }
      progress.advance();
    }
  }

  finish_record(record, ceilings);
  write_json(folder.file("records/" + input.id + ".json"), record);
  // Unless the file is still a later input's, as it is when this one's data is still missing.
  if (!record["input"].is_null()) std::remove(partial_file.c_str());
  return record;
}

}  // namespace voxpix::harness
