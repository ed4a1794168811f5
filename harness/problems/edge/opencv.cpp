#include <algorithm>

#include <opencv2/core/utility.hpp>
#include <opencv2/imgproc.hpp>

#include "cpu/threads.hpp"
#include "problems/edge/peer.hpp"
#include "problems/edge/variants.hpp"

namespace voxpix::harness {
namespace {

cv::Mat as_mat(ImageView<const std::uint8_t> frame) {
  return {frame.height, frame.width, CV_8U, const_cast<std::uint8_t*>(frame.data), frame.pitch};
}

class OpenCvCanny final : public EdgePeer {
 public:
  OpenCvCanny(const edge::Parameters& parameters, int threads)
      : parameters_(parameters), threads_(threads) {}

  using EdgePeer::detect;
  void detect(const edge::detail::Job<std::uint8_t>& job) override {
    if (cv::getNumThreads() != threads_) cv::setNumThreads(threads_);  // one setting a process
    // OpenCV rounds an L1 threshold to an int, which a huge one would overflow.
    const auto bounded = [](double threshold) { return std::min(threshold, 32767.0); };
    for (int frame = 0; frame < job.image.frames; ++frame) {
      cv::Mat edges = as_mat(job.edges.frame(frame));
      cv::Canny(as_mat(job.image.frame(frame)), edges, bounded(parameters_.low),
                bounded(parameters_.high.value_or(parameters_.low)), 3,
                parameters_.norm == edge::Norm::l2);
    }
  }

 private:
  edge::Parameters parameters_;
  int threads_;
};

}  // namespace

std::unique_ptr<edge::detail::Engine> make_opencv_canny(const edge::Parameters& parameters,
                                                        const Execution& execution) {
  return std::make_unique<OpenCvCanny>(parameters, detail::thread_count(execution));
}

}  // namespace voxpix::harness
