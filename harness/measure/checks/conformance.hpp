#pragma once

#include "measure/checks/subjects.hpp"

namespace voxpix::harness {

struct Conformance {
  int trials = 0;
  std::string skipped;  // why the last input or trial that did not run did not
  Names failures;
};

/// Runs the variant, untimed, against the reference: from each kind of memory, and on the corner
/// cases at each tuning too. One that is built in runs in this process. For a sanitizer the runs
/// are fewer, and the arrays have no guard bytes.
Conformance check_conformance(const Subject& subject, bool for_sanitizer = false);

}  // namespace voxpix::harness
