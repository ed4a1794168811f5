#include "cli/lcm_command.hpp"

#include <chrono>
#include <iostream>

#include <voxpix/adaptors/opencv.hpp>

#include "cli/lcm_outputs.hpp"
#include "cli/lcm_report.hpp"
#include "files/file_error.hpp"
#include "files/image.hpp"
#include "problems/lcm/frames.hpp"
#include "problems/lcm/variants.hpp"

namespace voxpix::cli {
namespace {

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

const lcm::Detection& process(const LcmFiles& files, lcm::Detector& detector) {
  const lcm::Batch frame{datasets::read_unsigned_image(files.frame)};
  cv::Mat1b mask(files.mask.empty() ? cv::Size() : frame.pixels.size());
  const lcm::Detection* detection = nullptr;
  try {
    detection = frame.visit(
        [&](auto view) { return detector.detect(view, view_image<std::uint8_t>(mask)).data(); });
  } catch (const InvalidArgument& error) {
    throw datasets::file_error(files.frame, error);
  }
  if (!files.mask.empty()) datasets::write_image(files.mask, mask);
  if (!files.marked.empty()) write_marked(files.marked, frame.pixels, detection->targets);
  return *detection;
}

}  // namespace

ExitStatus run_lcm(const LcmOptions& options) {
  const auto& variant = harness::find_variant(lcm::variants(), options.variant);
  lcm::Detector detector = lcm::make_detector(variant.entry, options.parameters, options.execution);
  const std::vector<LcmFiles> plan = plan_files(options);
  LcmReport report(options);
  Progress progress(plan.size());
  for (const LcmFiles& files : plan) {
    try {
      report.add(files.frame.string(), process(files, detector));
      progress.count(true);
    } catch (const InvalidArgument& error) {
      if (plan.size() == 1) throw;
      std::cerr << "voxpix: " << error.what() << '\n';
      progress.count(false);
    }
  }
  report.finish();
  return progress.failed() == 0 ? ExitStatus::success : ExitStatus::bad_input;
}

}  // namespace voxpix::cli
