#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include <opencv2/core/utility.hpp>
#include <opencv2/imgproc.hpp>

#include "cpu/threads.hpp"
#include "lcm/formulas.hpp"
#include "lcm/host_engine.hpp"
#include "lcm/packed_image.hpp"
#include "problems/lcm/variants.hpp"

// OpenCV has no LCM, so this composes one from its calls. Most of those are serial and bound by
// memory on a whole frame, so it works in bands of rows, which stay in cache and share out to
// threads.
namespace voxpix::lcm {
namespace {

using namespace detail;
using voxpix::detail::divide_up;

constexpr int kBandPixels = 1 << 17;
constexpr int kMinBandRows = 32;

template <class Pixel>
cv::Mat mat_of(ImageView<Pixel> view) {
  using Plain = std::remove_const_t<Pixel>;
  return cv::Mat_<Plain>(view.height, view.width, const_cast<Plain*>(view.data), view.pitch);
}

/// One thread's intermediate images.
class BandWorker {
 public:
  /// `band` is a view into its frame, so OpenCV takes the rows around it from there.
  Moments compute_map(const cv::Mat& band, const Parameters& parameters, cv::Mat map) {
    const int reach = reach_of(CellSizes(parameters).largest);
    cv::copyMakeBorder(band, padded_, reach, reach, reach, reach, cv::BORDER_REPLICATE);
    const cv::Rect inside({reach, reach}, band.size());
    map.setTo(std::numeric_limits<float>::lowest());
    for (const int size : parameters.cell_sizes) {
      Images& images = by_size_[size / 2];
      const cv::Mat around = padded_(inside - cv::Point(size, size) + cv::Size(2 * size, 2 * size));
      const bool narrow = band.depth() == CV_8U && parameters.method == Method::lcm;
      cv::boxFilter(around, images.sums, narrow ? CV_16U : CV_32F, {size, size}, {-1, -1}, false);
      if (parameters.method == Method::lcm) {
        lcm(padded_(inside), size, images);
      } else {
        mpcm(band.size(), size, images.sums);
      }
      cv::max(map, contrast_, map);
    }
    cv::Scalar mean;
    cv::Scalar sigma;
    cv::meanStdDev(map, mean, sigma);
    const auto pixels = static_cast<double>(map.total());
    return {pixels * mean[0], pixels * (sigma[0] * sigma[0] + mean[0] * mean[0])};
  }

  void mark(const cv::Mat& map, float threshold, ImageView<std::uint32_t> bits) {
    mat_of(ImageView<int>{reinterpret_cast<int*>(bits.data), bits.width, bits.height, bits.pitch})
        .setTo(0);
    cv::compare(map, threshold, above_, cv::CMP_GT);
    for (int y = 0; y < map.rows; ++y) {
      if (cv::countNonZero(above_.row(y)) == 0) continue;
      for (int x = 0; x < map.cols; ++x) bits.row(y)[x / 32] |= (above_(y, x) & 1U) << x % 32;
    }
  }

 private:
  /// Those whose size depends on the cell's.
  struct Images {
    cv::Mat sums;
    cv::Mat sides;
    cv::Mat triples;
  };

  void lcm(const cv::Mat& band, int size, Images& images) {
    const auto column = [&](int index) {
      return images.sums.colRange(index * size, index * size + band.cols);
    };
    const auto row = [&](const cv::Mat& of, int index) {
      return of.rowRange(index * size, index * size + band.rows);
    };
    cv::max(column(0), column(2), images.sides);
    cv::max(images.sides, column(1), images.triples);
    cv::max(row(images.triples, 0), row(images.triples, 2), outer_);
    cv::max(outer_, row(images.sides, 1), outer_);
    cv::max(outer_, 1, outer_);
    outer_.convertTo(second_, CV_32F);
    cv::dilate(band, brightest_, cv::getStructuringElement(cv::MORPH_RECT, {size, size}));
    brightest_.convertTo(first_, CV_32F, size);
    cv::multiply(first_, first_, first_);
    cv::divide(first_, second_, contrast_);
  }

  void mpcm(cv::Size band, int size, const cv::Mat& sums) {
    const auto cell = [&](int index) {
      return sums({cv::Point(index % 3, index / 3) * size, band});
    };
    for (int index = 0; index < 4; ++index) {
      cv::subtract(cell(4), cell(index), first_);
      cv::subtract(cell(4), cell(8 - index), second_);
      cv::multiply(first_, second_, index == 0 ? contrast_ : first_);
      if (index > 0) cv::min(contrast_, first_, contrast_);
    }
    contrast_.convertTo(contrast_, CV_32F, mpcm_scale(size));
  }

  Images by_size_[kLargestCell / 2 + 1];
  cv::Mat padded_, outer_, brightest_, first_, second_, contrast_;
  cv::Mat1b above_;
};

class OpenCvEngine final : public HostEngine<OpenCvEngine> {
 public:
  OpenCvEngine(Parameters parameters, int threads)
      : parameters_(std::move(parameters)), workers_(threads) {}

  template <class Pixel>
  ImageView<const float> compute(ImageView<const Pixel> frames, const Marks& marks) {
    const int threads = static_cast<int>(workers_.size());
    if (cv::getNumThreads() != threads) cv::setNumThreads(threads);
    const auto map = resize_image(map_, frames.width, frames.height, frames.frames);
    const int shared_out = divide_up(frames.height, divide_up(threads, frames.frames));
    const int rows = std::max(kMinBandRows, std::min(kBandPixels / frames.width, shared_out));
    const int bands = divide_up(frames.height, rows);
    moments_.resize(std::size_t{1} * bands * frames.frames);

    const auto for_each_band = [&](auto work) {
      cv::parallel_for_({0, threads}, [&](const cv::Range& range) {
        for (int thread = range.start; thread < range.end; ++thread) {
          for (int band = thread; band < bands * frames.frames; band += threads) {
            const int top = band % bands * rows;
            work(workers_[thread], band, cv::Range(top, std::min(top + rows, frames.height)));
          }
        }
      });
    };
    for_each_band([&](BandWorker& worker, int band, cv::Range range) {
      moments_[band] =
          worker.compute_map(mat_of(frames.frame(band / bands)).rowRange(range), parameters_,
                             mat_of(map.frame(band / bands)).rowRange(range));
    });
    for (int frame = 0; frame < frames.frames; ++frame) {
      const auto first = moments_.begin() + frame * bands;
      marks.thresholds[frame] = threshold_of(std::accumulate(first, first + bands, Moments{}),
                                             1.0 * frames.width * frames.height, k_of(parameters_));
    }
    for_each_band([&](BandWorker& worker, int band, cv::Range range) {
      const int frame = band / bands;
      worker.mark(mat_of(map.frame(frame)).rowRange(range), marks.thresholds[frame],
                  marks.bits.frame(frame).region(0, range.start, marks.bits.width, range.size()));
    });
    return map;
  }

 private:
  Parameters parameters_;
  std::vector<BandWorker> workers_;
  std::vector<float> map_;
  std::vector<Moments> moments_;
};

}  // namespace

std::unique_ptr<Engine> make_opencv_engine(const Parameters& parameters,
                                           const Execution& execution) {
  return std::make_unique<OpenCvEngine>(parameters, voxpix::detail::thread_count(execution));
}

}  // namespace voxpix::lcm
