#pragma once

#include <exception>
#include <vector>

#include "runner/measure.hpp"

namespace voxpix::harness {

/// The work of a worker process: answers its parent's requests until the channel closes.
void serve(int channel, const std::vector<voxpix_variant>& variants, const Language& language = {});

/// A point's status for what a variant has thrown.
std::string status_for(const std::exception& error);

/// The items of a list with commas between. Null is an empty list.
Names split_names(const char* list);

}  // namespace voxpix::harness

// What libvoxpix_runner exports, for the worker that is a Python.
extern "C" {
void voxpix_serve(int channel, const voxpix_variant* variants, int count,
                  std::int32_t (*empty_call)(void*, const voxpix_call*));
/// Copies a two-dimensional result to an output on the device. Bytes keep their values, and any
/// other type becomes 255 where it is not zero. Returns null, or what went wrong.
const char* voxpix_store(const voxpix_array* to, const voxpix_array* from);
const char* voxpix_runner_path();
}
