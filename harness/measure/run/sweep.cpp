#include "measure/run/sweep.hpp"

#include <cstdio>
#include <filesystem>
#include <set>

#include "measure/records/provenance.hpp"
#include "measure/records/record.hpp"

namespace voxpix::harness {
namespace {

Json describe_plugins(const Plan& plan) {
  Json plugins = Json::object();
  for (const Variant* variant : variants_of(plan)) {
    if (variant->plugin) plugins[variant->name] = describe_plugin(*variant->plugin);
  }
  return plugins;
}

/// Whether an unfinished run has measured only what this plan would measure in the same way.
bool can_continue(const RunFolder& folder, const Json& run, const std::vector<Input>& inputs) {
  std::set<std::string> wanted;
  for (const Input& input : inputs) wanted.insert(digest_of(input));
  const Json& sweep = run.at("sweep");
  for (std::size_t at = 0; at < sweep.at("inputs").size(); ++at) {
    const std::string id = sweep.at("inputs")[at];
    const bool is_measured = std::filesystem::exists(folder.path() + "/records/" + id + ".json");
    if (is_measured && wanted.count(sweep.at("digests").at(at)) == 0) return false;
  }
  return run.at("complete") == false;
}

Json open_run(const RunFolder& folder, const Plan& plan, const Shard& shard) {
  Json sweep = {{"name", plan.name}, {"id", id_of(plan)}};
  for (const Input& input : plan.inputs) {
    sweep["inputs"].push_back(input.id);
    sweep["digests"].push_back(digest_of(input));
  }
  const Json part = {{"index", shard.index}, {"count", shard.count}};

  Json run = folder.open("run");
  const Json plugins = describe_plugins(plan);
  for (const auto& plugin : plugins.items()) {
    refuse_changed_plugin(run, folder.path(), plugin.key(), plugin.value());
    refuse_changed_plugin(folder.open("sanitizer"), folder.path(), plugin.key(), plugin.value());
  }
  if (!folder.has_results()) {
    run.update({{"sweep", sweep},
                {"shard", part},
                {"complete", false},
                {"hosts", Json::object()},
                {"plugins", plugins}});
  } else if (run["sweep"]["id"] != sweep["id"] || run["shard"] != part) {
    if (run["shard"] != part || !can_continue(folder, run, shard.inputs_of(plan))) {
      throw ForeignResults(folder.path(), "it holds another sweep, selection or shard");
    }
    run.update({{"sweep", sweep}, {"plugins", plugins}});
  }
  return run;
}

Json record_of(const RunFolder& folder, const Input& input) {
  return read_document(folder.path() + "/records/" + input.id + ".json", "voxpix-record");
}

/// Once the baselines have been measured on real data, a short twin keeps only our two backends.
Input shortened(Input input, const Plan& plan, const RunFolder& folder) {
  const auto is_measured_original = [&](const Input& other) {
    return other.of->name == input.of->short_twin_of &&
           !record_of(folder, other)["input"].is_null();
  };
  if (std::none_of(plan.inputs.begin(), plan.inputs.end(), is_measured_original)) return input;
  Case twin = *input.of;
  for (Configuration& each : twin.configurations) {
    if (each.variant->name == "cpu" || each.variant->name == "cuda") continue;
    each.left_out = "it is measured on the real data instead";
    each.left_out_above = -1;
  }
  input.of = std::make_shared<const Case>(std::move(twin));
  return input;
}

/// An input that could not be loaded is tried again, since its data may have arrived.
std::vector<Input> unfinished(const RunFolder& folder, const std::vector<Input>& inputs) {
  std::vector<Input> left;
  for (const Input& input : inputs) {
    Json record = record_of(folder, input);
    if (record["input"].is_null()) {
      left.push_back(input);
    } else if (record["input"].value("files", Json::object()) != hash_own_files(input)) {
      throw ForeignResults(folder.path(),
                           "a file of " + text_of(input) + " has changed since it was measured");
    }
  }
  return left;
}

void print_results(const Input& input, const Json& record) {
  std::printf("%s\n", text_of(input).c_str());
  std::set<std::string> skips;
  for (std::size_t at = 0; at < input.of->configurations.size(); ++at) {
    const Json& entry = record.at("points")[at];
    const std::string status = entry.at("status");
    std::string name = text_of(input.of->configurations[at]);
    const std::string reason = entry.value("reason", "");
    if (status == "skipped") {
      name = record.at("input").is_null() ? "-" : entry.value("variant", "");
      if (!skips.insert(name + reason).second) continue;
    }
    if (entry.contains("picked_from")) name += "=" + entry.at("block").dump();
    std::printf("  %-44s", name.c_str());
    if (has_samples(status)) std::printf(" %10.4f ms", entry.value("median_ms", 0.0));
    std::printf("  %s%s%s%s\n", status.c_str(),
                entry.contains("busy") ? " (the machine was busy)" : "", reason.empty() ? "" : ": ",
                reason.c_str());
  }
  std::fflush(stdout);
}

}  // namespace

void check_resumable(const Plan& plan, const Shard& shard, const std::string& folder_path) {
  if (!std::filesystem::exists(folder_path)) return;
  const RunFolder folder(folder_path);
  open_run(folder, plan, shard);
  unfinished(folder, shard.inputs_of(plan));
}

std::size_t run_sweep(const Plan& plan, const Shard& shard, const std::string& folder_path,
                      double max_minutes) {
  const Stopwatch watch;
  const RunFolder folder(folder_path);
  Json run = open_run(folder, plan, shard);
  const std::vector<Input> inputs = unfinished(folder, shard.inputs_of(plan));
  // A half-measured input goes on only in the sweep that began it.
  if (folder.open("run")["sweep"] != run["sweep"])
    std::filesystem::remove(folder.file("partial.json"));

  WorkerPool workers;
  Json& host = run["hosts"][this_host_id()];
  if (host.is_null()) {
    host = describe_host();
    host.update(examine_host(workers.get(nullptr, 0)));
  }
  write_json(folder.file("run.json"), run);

  double steps = 0;
  for (const Input& input : inputs)
    steps += input.of->configurations.size() * input.of->sampling.repeats;
  Progress progress(steps);
  std::size_t left = inputs.size();
  bool advanced = false;  // each call measures something, so that repeating it comes to an end
  for (const Input& input : inputs) {
    if (advanced && watch.seconds() > 60 * max_minutes) return left;
    const Json record =
        measure_input(shortened(input, plan, folder), folder, host["ceilings"], workers, progress);
    advanced = advanced || !record.at("input").is_null();
    --left;
    progress.clear();
    print_results(input, record);
  }
  run["complete"] = true;
  write_json(folder.file("run.json"), run);
  return 0;
}

}  // namespace voxpix::harness
