#include "problems/edge/inputs.hpp"

#include <map>

#include <opencv2/core.hpp>

#include "edge/engine.hpp"
#include "files/image.hpp"
#include "generators/edge_images.hpp"
#include "real_data.hpp"

namespace voxpix::harness {
namespace {

const std::map<std::string, std::string>& photographs() {
  static const std::map<std::string, std::string> files = {
      {"astronaut", "astronaut.png"}, {"brick", "brick.png"},   {"camera", "camera.png"},
      {"chelsea", "chelsea.png"},     {"coffee", "coffee.png"}, {"grass", "grass.png"},
      {"rocket", "rocket.jpg"}};
  return files;
}

/// Empty for a generated input.
cv::Mat read_picture(const Settings& settings) {
  const std::string& input = settings.text("input");
  if (input != "files" && photographs().count(input) == 0) return {};
  const bool colour = settings.text("channels") == "colour";
  cv::Mat picture = datasets::read_unsigned_image(
      input == "files" ? std::filesystem::path(settings.text("image"))
                       : datasets::real_data("photos/" + photographs().at(input)),
      colour);
  if (colour && picture.channels() == 1) cv::merge(std::vector(3, picture), picture);
  return picture;
}

cv::Mat generate_channel(const Settings& settings, cv::Size size, int seed) {
  const std::string& input = settings.text("input");
  if (input == "noise") return datasets::noise_image(size, 255, seed);
  if (input == "serpentine") return datasets::serpentine_image(size);
  if (input == "serpentine_upright")
    return datasets::serpentine_image({size.height, size.width}).t();
  return datasets::leaves_image(size, settings.number("density"), seed);
}

cv::Mat generate(const Settings& settings, cv::Size size, int frame) {
  std::vector<cv::Mat> channels(settings.text("channels") == "colour" ? 3 : 1);
  int seed = settings.integer("seed") + frame * static_cast<int>(channels.size());
  for (cv::Mat& channel : channels) channel = generate_channel(settings, size, seed++);
  cv::Mat image;
  cv::merge(channels, image);
  return image;
}

}  // namespace

std::vector<std::string> edge_input_names() {
  std::vector<std::string> names = {"generated", "noise", "serpentine", "serpentine_upright"};
  for (const auto& photograph : photographs()) names.push_back(photograph.first);
  names.emplace_back("files");
  return names;
}

cv::Mat load_edge_frames(const Settings& settings) {
  const cv::Mat picture = read_picture(settings);
  cv::Size size = picture.empty() ? cv::Size(1920, 1080) : picture.size();
  if (settings.integer("width") > 0) size.width = settings.integer("width");
  if (settings.integer("height") > 0) size.height = settings.integer("height");
  const int count = settings.integer("frames");
  edge::detail::check_size(size.width, size.height, count);

  cv::Mat frames;
  for (int frame = 0; frame < count; ++frame) {
    frames.push_back(picture.empty() ? generate(settings, size, frame)
                                     : datasets::fit_image(picture, size));
  }
  if (settings.text("depth") == "16-bit" && frames.depth() == CV_8U) {
    frames.convertTo(frames, CV_16U, 257);
  }
  return frames;
}

}  // namespace voxpix::harness
