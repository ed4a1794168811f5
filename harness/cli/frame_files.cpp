#include "cli/frame_files.hpp"

#include <sys/stat.h>

#include <chrono>
#include <iostream>
#include <map>
#include <new>
#include <optional>
#include <set>
#include <utility>

#include <opencv2/imgcodecs.hpp>

#include <voxpix/error.hpp>

#include "files/file_error.hpp"
#include "files/image.hpp"
#include "files/output.hpp"

namespace voxpix::cli {
namespace {

namespace fs = std::filesystem;

/// Names the outputs of one flag: a file for one frame, and a folder for several.
class Destination {
 public:
  Destination(const OutputFlag& flag, bool several)
      : given_(flag.given), extension_(flag.extension) {
    if (given_.empty() || fs::is_directory(given_)) return;
    folder_ = several || !given_.has_filename();
    if (folder_ && (fs::exists(given_) || cv::haveImageWriter(given_.extension().string()))) {
      throw InvalidArgument(flag.given +
                            ": with several frames, or a folder of them, name a folder");
    }
    if (!folder_) datasets::check_image_output(given_);
  }

  fs::path file_for(const FrameFiles& files) const {
    const std::string page = files.page.number > 0 ? "-" + std::to_string(files.page.number) : "";
    return folder_ && !given_.empty() ? given_ / (files.frame.stem().string() + page + extension_)
                                      : given_;
  }

  void create() const {
    if (folder_ && !given_.empty()) fs::create_directories(given_);
  }

 private:
  fs::path given_;
  const char* extension_;
  bool folder_ = true;
};

/// Nothing for a bad file, which is named when its turn comes.
std::vector<datasets::Page> pages_if_sound(const fs::path& file) {
  try {
    return datasets::list_pages(file);
  } catch (const InvalidArgument&) {
    return {};
  }
}

/// The same for all names of one file.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

/// By look-up, since a folder may hold too many frames to compare every pair.
void refuse_clashes(const std::vector<FrameFiles>& plan, bool overwrite_input) {
  std::map<std::pair<dev_t, ino_t>, fs::path> inputs;
  for (const FrameFiles& files : plan) {
    if (const auto identity = identity_of(files.frame)) inputs.emplace(*identity, files.frame);
  }
  std::set<fs::path> outputs;
  for (const FrameFiles& files : plan) {
    for (const fs::path& output : files.outputs) {
      if (output.empty()) continue;
      if (!outputs.insert(fs::weakly_canonical(fs::absolute(output))).second) {
        throw InvalidArgument(output.string() + ": two outputs would have this name");
      }
      const auto identity = identity_of(output);
      if (!overwrite_input && identity && inputs.count(*identity) != 0) {
        datasets::refuse_overwriting(output, {inputs.at(*identity)});
      }
    }
  }
}

/// A line on standard error each second, and one at the end, if there are several frames.
class Progress {
 public:
  explicit Progress(std::size_t frames) : frames_(frames) {}

  std::size_t failed() const { return failed_; }

  void count(bool succeeded) {
    ++(succeeded ? done_ : failed_);
    const auto now = std::chrono::steady_clock::now();
    const bool due = done_ + failed_ == frames_ || now - shown_ >= std::chrono::seconds(1);
    if (frames_ == 1 || !due) return;
    shown_ = now;
    std::cerr << done_ << " of " << frames_ << " frames done"
              << (failed_ > 0 ? ", " + std::to_string(failed_) + " failed" : "") << '\n';
  }

 private:
  std::size_t frames_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
};

/// A frame that is too large for the memory is a bad input. A GPU's errors keep their own status.
void process_naming_frame(const FrameFiles& files,
                          const std::function<void(const FrameFiles&)>& process) {
  try {
    process(files);
  } catch (const cv::Exception& error) {
    throw datasets::file_error(files.frame, error);
  } catch (const std::bad_alloc& error) {
    throw datasets::file_error(files.frame, error);
  }
}

}  // namespace

std::vector<FrameFiles> plan_files(const std::vector<std::string>& images,
                                   const std::vector<OutputFlag>& flags, bool overwrite_input,
                                   bool splits_stacks) {
  std::vector<FrameFiles> plan;
  for (const std::string& image : images) {
    for (fs::path& frame : datasets::list_images(image)) {
      const auto pages = splits_stacks ? pages_if_sound(frame) : std::vector<datasets::Page>();
      for (const datasets::Page& page : pages) plan.push_back({frame, {}, page});
      if (pages.empty()) plan.push_back({std::move(frame), {}});
    }
  }
  const bool several = plan.size() > 1 || plan.front().frame != images.front();
  std::vector<Destination> destinations;
  for (const OutputFlag& flag : flags) {
    const Destination& destination = destinations.emplace_back(flag, several);
    for (FrameFiles& files : plan) files.outputs.push_back(destination.file_for(files));
  }
  refuse_clashes(plan, overwrite_input);
  for (const Destination& destination : destinations) destination.create();
  return plan;
}

ExitStatus for_each_frame(const std::vector<FrameFiles>& plan,
                          const std::function<void(const FrameFiles&)>& process) {
  Progress progress(plan.size());
  for (const FrameFiles& files : plan) {
    try {
      process_naming_frame(files, process);
      progress.count(true);
    } catch (const InvalidArgument& error) {
      if (plan.size() == 1) throw;
      std::cerr << "voxpix: " << error.what() << '\n';
      progress.count(false);
    }
  }
  return progress.failed() == 0 ? ExitStatus::success : ExitStatus::bad_input;
}

}  // namespace voxpix::cli
