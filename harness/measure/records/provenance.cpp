#include "measure/records/provenance.hpp"

#include <array>
#include <ctime>
#include <filesystem>
#include <map>

#include "device/runtime.hpp"
#include "files/image.hpp"
#include "files/input_file.hpp"
#include "measure/records/build_facts.hpp"
#include "measure/records/run_folder.hpp"
#include "problems/hash.hpp"
#include "runner/machine/ceilings.hpp"
#include "runner/machine/cpu.hpp"
#include "runner/machine/gpu.hpp"

namespace voxpix::harness {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&now));
  return text.data();
}

Json describe_gpu() {
  const gpu::Facts& facts = gpu::facts();
  Json card = {{"compute_capability", facts.compute_capability},
               {"multiprocessors", facts.multiprocessors},
               {"memory_bytes", facts.memory_bytes},
               {"l2_bytes", facts.l2_bytes},
               {"cuda_driver", facts.cuda_driver}};
  if (const auto mhz = gpu::max_megahertz(gpu::Clock::sm)) card["max_sm_mhz"] = *mhz;
  if (const auto mhz = gpu::max_megahertz(gpu::Clock::memory)) card["max_memory_mhz"] = *mhz;
  card["energy_counter"] = gpu::joules().has_value();
  return card;
}

/// A folder stands for its frames, or for all its files in any other problem.
std::string hash_of(const std::string& path, bool of_frames) {
  const auto any = [](const std::filesystem::path&) { return true; };
  std::uint64_t hash = 0;
  for (const std::filesystem::path& each :
       of_frames ? datasets::list_images(path) : datasets::list_files(path, "files", any))
    hash = hash_file(each, hash);
  return hash_text(hash);
}

}  // namespace

const Json& this_build() {
  static const Json build = [] {
    // A commit does not tell two builds apart when either has local changes.
    Json facts = {{"id", hash_text(hash_file("/proc/self/exe"))}};
    for (const auto& [name, value] : build_facts()) facts[name] = value;
    for (const auto& [name, version] : library_versions()) facts["libraries"][name] = version;
    return facts;
  }();
  return build;
}

const Json& this_machine() {
  static const Json machine = [] {
    Json kind = {{"cpu", cpu::model()},
                 {"cpu_threads", cpu::threads()},
                 {"gpu", nullptr},
                 {"driver", nullptr}};
    if (device::available()) {
      kind["gpu"] = gpu::facts().name;
      kind["driver"] = gpu::driver_version().value_or("CUDA " + gpu::facts().cuda_driver);
    }
    return kind;
  }();
  return machine;
}

std::string this_host_id() {
  const std::string names = cpu::host_name() + (device::available() ? gpu::facts().uuid : "");
  return hash_text(hash_bytes(names.data(), names.size()));
}

Json describe_plugin(const PluginFile& file) {
  Json described = {{"hash", file.hash}, {"versions", Json::object()}};
  for (const std::string& entry : file.versions) {
    const std::size_t sign = std::min(entry.find('='), entry.size());
    described["versions"][entry.substr(0, sign)] = entry.substr(std::min(sign + 1, entry.size()));
  }
  return described;
}

void refuse_changed_plugin(const Json& document, const std::string& folder, const std::string& name,
                           const Json& plugin) {
  if (document.value("plugins", Json::object()).value(name, plugin) == plugin) return;
  throw ForeignResults(
      folder,
      "the plug-in " + name + ", or a package that it imports, has changed since it ran there");
}

Json describe_host() {
  Json host = {{"started", utc_now()},
               {"system",
                {{"os", cpu::operating_system()},
                 {"kernel", cpu::kernel()},
                 {"memory_bytes", cpu::memory_bytes()},
                 {"cpu_simd", widest_simd()},
                 {"cpu_cores", cpu::cores()}}}};
  if (const auto quota = cpu::quota()) host["system"]["cpu_quota"] = *quota;
  if (device::available()) {
    host["gpu"] = describe_gpu();
  } else {
    host["no_gpu"] = device::unavailable_reason();
  }
  return host;
}

Json hash_own_files(const Input& input) {
  static std::map<std::string, std::string> known;
  Json files = Json::object();
  for (const Axis& axis : input.of->problem->axes) {
    if (axis.kind != Axis::Kind::path || input.settings.text(axis.name).empty()) continue;
    const std::string& path = input.settings.text(axis.name);
    if (known.count(path) == 0)
      known.emplace(path, hash_of(path, input.of->problem->name == "lcm"));
    files[input.as_written.text(axis.name)] = known.at(path);
  }
  return files;
}

}  // namespace voxpix::harness
