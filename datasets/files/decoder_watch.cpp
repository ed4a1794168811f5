#include "files/decoder_watch.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include <opencv2/core/mat.hpp>

namespace voxpix::datasets {
namespace {

std::mutex watch_mutex;
thread_local std::uint64_t pixel_cap = UINT64_MAX;

class CappedAllocator : public cv::MatAllocator {
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    if (dims == 2 && std::uint64_t{1} * sizes[0] * sizes[1] > pixel_cap) {
      throw DecoderWatch::TooLarge{sizes[1], sizes[0]};
    }
    return usual_->allocate(dims, sizes, type, data, step, flags, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    return usual_->allocate(data, flags, usage);
  }
  void deallocate(cv::UMatData* data) const override { usual_->deallocate(data); }

  cv::MatAllocator* usual_ = cv::Mat::getStdAllocator();
};

}  // namespace

DecoderWatch::DecoderWatch(std::uint64_t max_pixels)
    : only_one_(watch_mutex),
      standard_error_(dup(STDERR_FILENO)),
      log_(memfd_create("decoder", MFD_CLOEXEC)) {
  static CappedAllocator allocator;
  cv::Mat::setDefaultAllocator(&allocator);
  pixel_cap = max_pixels;
  dup2(log_, STDERR_FILENO);
}

DecoderWatch::~DecoderWatch() {
  cv::Mat::setDefaultAllocator(cv::Mat::getStdAllocator());
  pixel_cap = UINT64_MAX;
  dup2(standard_error_, STDERR_FILENO);
  close(standard_error_);
  close(log_);
}

std::string DecoderWatch::complaints() const {
  std::string log(4096, '\0');
  log.resize(std::max<ssize_t>(pread(log_, log.data(), log.size(), 0), 0));
  return log;
}

}  // namespace voxpix::datasets
