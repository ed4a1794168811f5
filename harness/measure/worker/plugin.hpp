#pragma once

#include <vector>

#include "problems/variant.hpp"

namespace voxpix::harness {

/// The text of runner/python/worker.py.
extern const char* const kPythonWorker;

/// A file's variants, one for each problem that it takes part in. It is loaded once, and only in a
/// worker. If that fails, a peer gives one variant that says why, and any other throws
/// InvalidArgument.
const std::vector<Variant>& load_plugin(const std::string& path, Role role);

/// Stands in for a peer that no flag selects, since importing one can take seconds.
const Variant& unloaded_peer(const std::string& path);

/// The work of `voxpix worker`, for a shared library's variants or else for those built in.
void serve_variants(const std::string& library);

}  // namespace voxpix::harness
