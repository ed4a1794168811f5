#pragma once

#include <string>
#include <vector>

#include "problems/problem.hpp"

namespace voxpix::harness {

/// The command line's filters. Each holds patterns, and keeps everything if it holds none.
struct Selection {
  Names cases{};
  Names problems{};
  Names variants{};
  Names scopes{};
  Names inputs{};
  Names plugins{};  // files, which add variants
};

/// In a pattern, `*` matches any text and every other character only itself.
bool matches(const std::string& pattern, const std::string& name);
bool keeps(const Names& patterns, const std::string& name);

/// The complaint about a `kind` of name that is not among `choices`.
std::string unknown(const std::string& kind, const std::string& name, const Names& choices);

/// Throws InvalidArgument for a pattern of the flag `--<kind>` that matches none of `choices`.
void check_patterns(const Names& patterns, const std::string& kind, const Names& choices);

template <class Items>
Names names_of(const Items& items) {
  Names names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

/// `problems()` with their canaries, and last the problem that is only for canaries.
const std::vector<Problem>& known_problems();

/// A canary counts only for a pattern that begins as its name does.
bool selects(const std::string& pattern, const Variant& variant);

/// The one that a plug-in's operations belong to, or null.
const Problem* problem_of(const Variant& variant);

/// Adds the plug-in's variant for this problem, if it has one and that is not there yet. Throws
/// InvalidArgument if its name is taken.
void add_plugin(const std::string& file, Role role, const Problem& problem,
                std::vector<const Variant*>& variants);

}  // namespace voxpix::harness
