#include "measure/worker/plugin.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include <fmt/format.h>

#include <voxpix/error.hpp>

#include "measure/plan/selection.hpp"
#include "measure/records/json.hpp"
#include "measure/worker/worker.hpp"
#include "problems/hash.hpp"
#include "runner/serve.hpp"

namespace voxpix::harness {
namespace fs = std::filesystem;
namespace {

Names python_command(const fs::path& file, Role role) {
  const char* named = std::getenv("PYTHON");
  const fs::path of_peers = file.parent_path() / ".venv/bin/python";
  const std::string python = role == Role::peer && fs::exists(of_peers) ? of_peers.string()
                             : named != nullptr && *named != '\0'       ? named
                                                                        : "python3";
  Names command = {python, "-c", kPythonWorker, voxpix_runner_path(), file};
  // The peers are named after the packages that they import, and must not find each other.
  if (role != Role::peer) command.push_back(file.parent_path());
  return command;
}

Variant variant_from(const Json& described, const std::shared_ptr<PluginFile>& file, Role role) {
  const int flags = described.at("flags");
  const Processor processor = (flags & VOXPIX_GPU) != 0        ? Processor::gpu
                              : (flags & VOXPIX_THREADED) != 0 ? Processor::threaded
                                                               : Processor::serial;
  Variant variant{fs::path(file->path).stem(),
                  role,
                  processor,
                  processor == Processor::gpu ? Needs::cuda : Needs::nothing,
                  described.at("operations"),
                  described.at("parameters"),
                  described.at("tunings")};
  variant.exact = (flags & VOXPIX_INEXACT) == 0;
  variant.about = described.at("about");
  variant.plugin = file;
  file->versions = described.at("versions");
  if (std::any_of(variant.tunings.begin(), variant.tunings.end(),
                  [](int tuning) { return tuning < 1; })) {
    throw InvalidArgument(file->path + ": its tunings must be positive");
  }
  return variant;
}

std::vector<Variant> describe(const fs::path& path, Role role) {
  const bool is_python = path.extension() == ".py";
  if (!is_python && path.extension() != ".so") {
    throw InvalidArgument(path.string() +
                          ": a plug-in is a .py file, or a .so file built from C++ or CUDA");
  }
  if (access(path.c_str(), R_OK) != 0)
    throw InvalidArgument(path.string() + ": " + std::strerror(errno));
  const auto file = std::make_shared<PluginFile>(
      PluginFile{path,
                 hash_text(hash_file(path)),
                 is_python ? python_command(path, role) : Names{this_program(), "worker", path},
                 {},
                 is_python});
  Worker worker(file);
  const Json reply = worker.ask({{"do", "describe"}});
  worker.finish();
  if (reply.contains("status") && role == Role::peer) {
    Variant missing{path.stem(), role};
    missing.plugin = file;
    missing.load_failure =
        "it cannot be loaded; `make peers` installs it: " + last_line(reply.at("reason"));
    return {missing};
  }
  if (reply.contains("status"))
    throw InvalidArgument(path.string() + ": it cannot be loaded: " + reply.value("reason", ""));
  std::vector<Variant> variants;
  for (const Json& described : reply.at("variants"))
    variants.push_back(variant_from(described, file, role));
  const auto fits = [](const Variant& variant) { return problem_of(variant) != nullptr; };
  if (variants.empty() || !std::all_of(variants.begin(), variants.end(), fits)) {
    throw InvalidArgument(fmt::format("{}: it must define one or more of {}", path.string(),
                                      fmt::join(names_of(problems()), ", ")));
  }
  return variants;
}

std::vector<voxpix_variant> variants_in(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = handle != nullptr ? dlsym(handle, "voxpix_plugin") : nullptr;
  if (symbol == nullptr) throw InvalidArgument(dlerror());
  const auto get = reinterpret_cast<decltype(&voxpix_plugin)>(symbol);
  std::vector<voxpix_variant> variants;
  while (const voxpix_variant* variant = get(variants.size())) {
    if (variant->version != VOXPIX_PLUGIN_VERSION) {
      throw InvalidArgument(fmt::format("it is of version {}, and this voxpix takes {}",
                                        variant->version, VOXPIX_PLUGIN_VERSION));
    }
    if (variant->run == nullptr) throw InvalidArgument("its `run` is null");
    if (variants.size() == problems().size())
      throw InvalidArgument("voxpix_plugin must return NULL after its last variant");
    variants.emplace_back(*variant).name = nullptr;
  }
  return variants;
}

}  // namespace

const std::vector<Variant>& load_plugin(const std::string& path, Role role) {
  static std::map<fs::path, std::vector<Variant>> loaded;
  const fs::path file = fs::absolute(path).lexically_normal();
  if (loaded.count(file) == 0) loaded.emplace(file, describe(file, role));
  return loaded.at(file);
}

const Variant& unloaded_peer(const std::string& path) {
  static std::map<std::string, Variant> peers;
  return peers.try_emplace(path, Variant{fs::path(path).stem(), Role::peer}).first->second;
}

void serve_variants(const std::string& library) {
  if (!library.empty()) return serve(STDIN_FILENO, variants_in(library));
  std::vector<voxpix_variant> variants;
  for (const Problem& problem : known_problems()) {
    for (const Variant& variant : problem.variants) {
      if (variant.entry.run != nullptr) variants.push_back(variant.entry);
    }
  }
  serve(STDIN_FILENO, variants);
}

}  // namespace voxpix::harness
