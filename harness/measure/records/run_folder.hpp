#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include <voxpix/error.hpp>

namespace voxpix::harness {

/// A run folder holds results to which this command's cannot be added.
class ForeignResults : public InvalidArgument {
 public:
  ForeignResults(const std::string& folder, const std::string& why)
      : InvalidArgument(folder + ": " + why + "; name another folder") {}
};

/// A run folder, made if need be and locked against other writers while this object lives.
class RunFolder {
 public:
  /// Throws if it is in use, and ForeignResults if another build or kind of machine wrote there.
  explicit RunFolder(std::string path);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::string& path() const { return path_; }

  /// The path of a file in it, after making the file's own folder.
  std::string file(const std::string& relative) const;

  /// What `<kind>.json` holds, or else a new document with this build and machine.
  nlohmann::ordered_json open(const std::string& kind) const;

  /// Whether a sweep has measured anything here.
  bool has_results() const;

 private:
  void refuse_foreign(const std::string& kind) const;

  std::string path_;
  int lock_ = -1;
};

}  // namespace voxpix::harness
