#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "runner/measure.hpp"

// How a worker and its parent talk, over a socket.
namespace voxpix::harness {

/// Large data goes beside the message, in `blobs`.
void send(int channel, const nlohmann::json& message, const std::vector<std::string>& blobs = {});

/// Whether a message, or the channel's end, arrives within that time. Time for which this process
/// was suspended does not count.
bool await_message(int channel, double seconds);

/// Gives null once the other side has closed.
nlohmann::json receive(int channel, std::vector<std::string>* blobs = nullptr);

/// The arrays' bases are left out.
nlohmann::json to_message(const Request& request);
Request request_from(const nlohmann::json& message);

/// Moves the kept arrays to and from `blobs`.
nlohmann::json to_message(Measurement measurement, std::vector<std::string>& blobs);
Measurement measurement_from(const nlohmann::json& message, std::vector<std::string> blobs);

/// The bases of a task's arrays, in memory that another process of this user can map by its path.
class SharedBases {
 public:
  explicit SharedBases(const Task& task);
  /// Maps another process's, only to read, and points the task's arrays at them.
  SharedBases(const std::string& path, Task& task);
  SharedBases(const SharedBases&) = delete;
  SharedBases& operator=(const SharedBases&) = delete;
  ~SharedBases();

  std::string path() const;

 private:
  int file_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace voxpix::harness
