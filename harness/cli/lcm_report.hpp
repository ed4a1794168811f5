#pragma once

#include <string>

#include <voxpix/lcm_types.hpp>

#include "cli/json_output.hpp"
#include "cli/lcm_command.hpp"

namespace voxpix::cli {

/// Prints detections on standard output, as they come.
class LcmReport {
 public:
  explicit LcmReport(const LcmOptions& options);

  /// `page` is 0 unless the file is a stack.
  void add(const std::string& file, std::size_t page, const lcm::Detection& detection);
  void finish() const;

 private:
  bool json_;
  bool csv_;
  bool has_entries_ = false;
};

}  // namespace voxpix::cli
