#include "edge/placed_job.hpp"

#include "edge/engine.hpp"

namespace voxpix::harness {

PlacedEdgeJob::PlacedEdgeJob(const cv::Mat& image, const ImageArrangement& arrangement, bool maps,
                             const ImagePlace& place)
    : depth_(image.depth()),
      image_(image.size(), depth_, arrangement, place),
      edges_(image.size(), CV_8U, arrangement, place) {
  image_.write(image);
  if (!maps) return;
  magnitude_.emplace(image.size(), CV_32F, arrangement, place);
  direction_.emplace(image.size(), CV_8U, arrangement, place);
}

void PlacedEdgeJob::poison() {
  edges_.poison();
  if (magnitude_) magnitude_->poison();
  if (direction_) direction_->poison();
}

template <class Pixel>
void PlacedEdgeJob::run_as(edge::detail::Engine& engine) const {
  edge::detail::Job<Pixel> job{image_.view<const Pixel>(), edges_.view<std::uint8_t>()};
  if (magnitude_) job.maps.magnitude = magnitude_->view<float>();
  if (direction_) job.maps.direction = direction_->view<std::uint8_t>();
  edge::detail::check_job(job);  // as the library does, so that the clock sees it
  engine.detect(job);
}

void PlacedEdgeJob::run(edge::detail::Engine& engine) const {
  depth_ == CV_8U ? run_as<std::uint8_t>(engine) : run_as<std::uint16_t>(engine);
}

EdgeOutputs PlacedEdgeJob::read() const {
  EdgeOutputs outputs;
  const auto pixels_of = [&](const PlacedImage& image) {
    const PlacedImage::Contents contents = image.read();
    outputs.gaps_untouched &= contents.gaps_untouched;
    return contents.pixels;
  };
  outputs.edges = pixels_of(edges_);
  if (magnitude_) outputs.magnitude = pixels_of(*magnitude_);
  if (direction_) outputs.direction = pixels_of(*direction_);
  return outputs;
}

EdgeOutputs find_edges(edge::detail::Engine& engine, const cv::Mat& image, int frames, bool maps) {
  const PlacedEdgeJob job(image, {frames}, maps, {Placement::pageable, Processor::serial, nullptr});
  job.run(engine);
  return job.read();
}

}  // namespace voxpix::harness
