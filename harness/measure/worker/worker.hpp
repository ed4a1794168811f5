#pragma once

#include <memory>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include <voxpix/error.hpp>

#include "measure/worker/process.hpp"
#include "problems/variant.hpp"

namespace voxpix::harness {

/// A path to this very program, even if a build has replaced its file since.
inline std::string this_program() { return "/proc/self/exe"; }

struct ChangedFile : InvalidArgument {
  using InvalidArgument::InvalidArgument;
};

/// Runs variants in another process, so that a fault costs only one request. The process starts
/// when needed, and again after a fault.
class Worker {
 public:
  /// Null for the variants that are built in.
  explicit Worker(std::shared_ptr<const PluginFile> plugin = nullptr)
      : plugin_(std::move(plugin)) {}

  /// A request that fails gets only a `status` and a `reason`. Throws ChangedFile if the
  /// plug-in's file has changed.
  nlohmann::ordered_json ask(const nlohmann::ordered_json& request, double timeout_s = 120,
                             std::vector<std::string>* blobs = nullptr);

  void stop() { process_.reset(); }
  /// Lets it end by itself, which is when a sanitizer reports on it.
  void finish();

 private:
  std::string last_words() const;

  std::shared_ptr<const PluginFile> plugin_;
  std::unique_ptr<Process> process_;
};

}  // namespace voxpix::harness
