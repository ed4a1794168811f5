#include "measure/records/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

#include "measure/records/provenance.hpp"
#include "measure/records/summary.hpp"

namespace voxpix::harness {
namespace fs = std::filesystem;
namespace {

/// The temporary files that a killed writer left.
void remove_leftovers(const fs::path& folder) {
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(folder, no_folder)) {
    if (entry.path().filename().string().rfind(".voxpix-", 0) == 0) fs::remove(entry.path());
  }
}

}  // namespace

RunFolder::RunFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw InvalidArgument(path_ + ": cannot make the folder: " + error.message());
  // Only this error counts, because some clusters' file systems have no locks.
  lock_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InvalidArgument(path_ + ": another voxpix is writing there");
  }
  if (has_results()) refuse_foreign("run");
  refuse_foreign("sanitizer");
  refuse_foreign("soak");
  refuse_foreign_summary(path_);
  for (const char* folder : {".", "records", "sanitizer"}) {
    remove_leftovers(fs::path(path_) / folder);
  }
}

RunFolder::~RunFolder() { close(lock_); }

std::string RunFolder::file(const std::string& relative) const {
  const fs::path path = fs::path(path_) / relative;
  fs::create_directories(path.parent_path());
  return path;
}

Json RunFolder::open(const std::string& kind) const {
  Json document = read_document(file(kind + ".json"), "voxpix-" + kind);
  // A sweep that stopped before its first point, at a bad file say, does not claim the folder.
  if (!document.is_null() && (kind != "run" || has_results())) return document;
  document = new_document("voxpix-" + kind);
  document.update({{"build", this_build()}, {"machine", this_machine()}});
  return document;
}

bool RunFolder::has_results() const {
  const fs::path folder = path_;
  return fs::exists(folder / "partial.json") ||
         (fs::exists(folder / "records") && !fs::is_empty(folder / "records"));
}

void RunFolder::refuse_foreign(const std::string& kind) const {
  Json document = open(kind);
  if (document["build"]["id"] != this_build()["id"]) {
    throw ForeignResults(path_, "it holds results of another build");
  }
  for (const auto& fact : this_machine().items()) {
    if (document["machine"][fact.key()] == fact.value()) continue;
    throw ForeignResults(
        path_, "it holds results of another kind of machine, whose " + fact.key() + " differs");
  }
}

}  // namespace voxpix::harness
