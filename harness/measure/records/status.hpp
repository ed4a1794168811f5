#pragma once

#include <string>

// Kinds of a point's `status`, which is empty until something is known, and of its verdict.
namespace voxpix::harness {

inline bool has_samples(const std::string& status) {
  return status == "verified" || status == "wrong";
}

inline bool is_fault(const std::string& status) {
  return !status.empty() && !has_samples(status) && status != "skipped";
}

/// Whether a sanitizer verdict withholds a variant's times.
inline bool is_unclean(const std::string& verdict) {
  return verdict == "findings" || verdict == "failed" || verdict == "timed_out";
}

}  // namespace voxpix::harness
