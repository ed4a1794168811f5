#include "cli/lcm_outputs.hpp"

#include <sys/stat.h>

#include <map>
#include <optional>
#include <set>
#include <utility>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <voxpix/error.hpp>

#include "files/image.hpp"
#include "files/input_file.hpp"
#include "files/output.hpp"
#include "problems/lcm/frames.hpp"

namespace voxpix::cli {
namespace {

namespace fs = std::filesystem;

/// Names the outputs of one flag: a file for one frame, and a folder for several.
class Destination {
 public:
  Destination(const std::string& given, bool several) : given_(given) {
    if (given.empty() || fs::is_directory(given_)) return;
    folder_ = several || !given_.has_filename();
    if (folder_ && (fs::exists(given_) || cv::haveImageWriter(given_.extension().string()))) {
      throw InvalidArgument(given + ": with several frames, or a folder of them, name a folder");
    }
    if (!folder_) datasets::check_image_output(given_);
  }

  fs::path file_for(const fs::path& frame) const {
    return folder_ && !given_.empty() ? given_ / frame.filename().replace_extension(".png")
                                      : given_;
  }

  void create() const {
    if (folder_ && !given_.empty()) fs::create_directories(given_);
  }

 private:
  fs::path given_;
  bool folder_ = true;
};

/// The same for all names of one file.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

/// By look-up, since a folder may hold too many frames to compare every pair.
void refuse_clashes(const std::vector<LcmFiles>& plan, bool overwrite_input) {
  std::map<std::pair<dev_t, ino_t>, fs::path> inputs;
  for (const LcmFiles& files : plan) {
    if (const auto identity = identity_of(files.frame)) inputs.emplace(*identity, files.frame);
  }
  std::set<fs::path> outputs;
  for (const LcmFiles& files : plan) {
    for (const fs::path& output : {files.mask, files.marked}) {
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

}  // namespace

std::vector<LcmFiles> plan_files(const LcmOptions& options) {
  std::vector<fs::path> frames;
  for (const std::string& image : options.images) {
    for (fs::path& frame : lcm::list_frames(image)) frames.push_back(std::move(frame));
  }
  const bool several = frames.size() > 1 || frames.front() != options.images.front();
  const Destination masks(options.mask, several);
  const Destination marked(options.marked, several);
  std::vector<LcmFiles> plan;
  plan.reserve(frames.size());
  for (const fs::path& frame : frames) {
    plan.push_back({frame, masks.file_for(frame), marked.file_for(frame)});
  }
  refuse_clashes(plan, options.overwrite_input);
  masks.create();
  marked.create();
  return plan;
}

void write_marked(const fs::path& path, const cv::Mat& frame,
                  const std::vector<lcm::Target>& targets) {
  constexpr int kGap = 3;
  cv::Mat picture = frame.clone();
  if (frame.depth() != CV_8U) cv::normalize(frame, picture, 0, 255, cv::NORM_MINMAX, CV_8U);
  const bool colour = datasets::extension_of(path) != ".pgm";
  if (colour) cv::cvtColor(picture, picture, cv::COLOR_GRAY2BGR);
  for (const lcm::Target& target : targets) {
    const cv::Rect box(target.left - kGap, target.top - kGap, target.width + 2 * kGap,
                       target.height + 2 * kGap);
    cv::rectangle(picture, box, colour ? cv::Scalar(0, 0, 255) : cv::Scalar(255));
  }
  datasets::write_image(path, picture);
}

}  // namespace voxpix::cli
