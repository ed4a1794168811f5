#pragma once

#include <optional>
#include <string>
#include <vector>

namespace voxpix::harness {

/// How a process ended: by `signal` if that is not 0, and else with `code`.
struct Ending {
  int code = 0;
  int signal = 0;

  std::string text() const;
};

/// A child in a process group of its own, which ends with this object or with this process. Its
/// standard input is a two-way channel, and what it prints is kept.
class Process {
 public:
  static constexpr int kNotFound = 127;

  /// Each of `variables` is NAME=value, and replaces this process's own of that name.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::string>& variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int channel() const { return channel_; }
  void send_signal(int signal) const;
  /// Gives nothing if it is still running after that long.
  std::optional<Ending> wait(double seconds) const;
  std::string output() const;

 private:
  int pid_ = -1;
  int channel_ = -1;
  int output_ = -1;
};

/// The last line that is not blank, cut to a readable length.
std::string last_line(const std::string& text);

}  // namespace voxpix::harness
