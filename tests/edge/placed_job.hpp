#pragma once

#include <optional>

#include "edge/engine.hpp"
#include "edge/placed_image.hpp"

namespace voxpix::harness {

/// The maps are empty unless they were asked for.
struct EdgeOutputs {
  cv::Mat edges;
  cv::Mat magnitude;
  cv::Mat direction;
  bool gaps_untouched = true;
};

/// An 8-bit or 16-bit image and its outputs, in the memory that a variant is to find them in.
class PlacedEdgeJob {
 public:
  PlacedEdgeJob(const cv::Mat& image, const ImageArrangement& arrangement, bool maps,
                const ImagePlace& place);

  void poison();
  void run(edge::detail::Engine& engine) const;
  /// Waits for the stream.
  EdgeOutputs read() const;

 private:
  template <class Pixel>
  void run_as(edge::detail::Engine& engine) const;

  int depth_;
  PlacedImage image_;
  PlacedImage edges_;
  std::optional<PlacedImage> magnitude_;
  std::optional<PlacedImage> direction_;
};

/// One run of an engine on pageable memory.
EdgeOutputs find_edges(edge::detail::Engine& engine, const cv::Mat& image, int frames, bool maps);

}  // namespace voxpix::harness
