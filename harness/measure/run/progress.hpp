#pragma once

#include <string>

#include "runner/sampler.hpp"

namespace voxpix::harness {

/// On standard error: one line that changes on a terminal, and else a line every ten seconds.
class Progress {
 public:
  explicit Progress(double steps) : steps_(steps) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(const std::string& doing);
  void advance() { ++done_; }
  /// Before anything else is printed.
  void clear() const;

 private:
  double steps_;
  double done_ = 0;
  double shown_at_ = 0;
  Stopwatch watch_;
};

}  // namespace voxpix::harness
