#include "problems/lcm/input.hpp"

#include <fstream>
#include <string>

#include <voxpix/error.hpp>

#include "common/checks.hpp"
#include "files/image.hpp"
#include "generators/infrared.hpp"
#include "lcm/engine.hpp"
#include "problems/lcm/variants.hpp"
#include "real_data.hpp"

namespace voxpix::lcm {
namespace {

namespace fs = std::filesystem;

Input generate(const harness::Settings& settings) {
  const datasets::InfraredScene scene{
      settings.integer("width"),         settings.integer("height"),
      settings.integer("bits"),          settings.number("clutter"),
      settings.number("noise"),          settings.number("dead_pixels"),
      settings.number("targets"),        settings.number("target_size"),
      settings.number("target_contrast")};
  const int frames = settings.integer("frames");
  const Batch batch{cv::Mat(scene.height * frames, scene.width, scene.bits > 8 ? CV_16U : CV_8U),
                    frames};
  const auto seed = static_cast<std::uint64_t>(settings.integer("seed")) << 32;
  std::vector<Findings> truth(frames);
#pragma omp parallel for schedule(dynamic) if (frames > 1)
  for (int index = 0; index < frames; ++index) {
    datasets::InfraredScene own = scene;
    if (index >= frames - settings.integer("empty_frames")) own.targets = 0;
    const datasets::InfraredFrame frame = datasets::generate_infrared(own, seed + index);
    frame.image.copyTo(batch.frame(index).pixels);
    truth[index] = truth_of(frame.truth);
  }
  return {{batch}, truth};
}

void add_file(Input& input, const fs::path& image, const fs::path& mask) {
  const std::vector<datasets::Page> pages = datasets::list_pages(image);
  const auto masks = mask.empty() ? std::vector<datasets::Page>() : datasets::list_pages(mask);
  for (std::size_t at = 0; at < pages.size(); ++at) {
    input.batches.push_back({datasets::read_infrared_image(pages[at])});
    if (masks.empty()) continue;
    const cv::Mat truth =
        masks.size() == pages.size() ? datasets::read_infrared_image(masks[at]) : cv::Mat();
    if (truth.size() != input.batches.back().pixels.size()) {
      throw InvalidArgument(mask.string() + ": its size is not that of " + image.string());
    }
    input.truth.push_back(truth_of(truth != 0));
  }
}

Input load_sirst(const std::vector<std::string>& splits) {
  Input input;
  for (const std::string& split : splits) {
    std::ifstream names(datasets::real_data("sirst/splits/idx427_" + split + ".txt"));
    for (std::string name; names >> name;) {
      add_file(input, datasets::real_data("sirst/images/" + name + ".png"),
               datasets::real_data("sirst/masks/" + name + "_pixels0.png"));
    }
  }
  return input;
}

Input with_empty_frames(Input input) {
  for (const fs::path& image : datasets::list_images(datasets::real_data("sirst_empty"))) {
    add_file(input, image, {});
    input.truth.emplace_back();
  }
  return input;
}

Input load_files(const fs::path& images, const fs::path& masks) {
  Input input;
  for (const fs::path& image : datasets::list_images(images)) {
    add_file(input, image, fs::is_directory(masks) ? masks / image.filename() : masks);
  }
  return input;
}

Input load_counts(const harness::Settings& settings) {
  const std::string& source = settings.text("input");
  if (source == "sirst_test") return load_sirst({"test"});
  if (source == "sirst_test_and_empty") return with_empty_frames(load_sirst({"test"}));
  if (source == "sirst_train_val") return load_sirst({"train", "val"});
  if (source == "files") return load_files(settings.text("images"), settings.text("masks"));
  return generate(settings);
}

}  // namespace

Input load_input(const harness::Settings& settings) {
  Input input = load_counts(settings);
  if (settings.text("pixels") == "degrees") {
    for (Batch& batch : input.batches) {
      batch.pixels.convertTo(batch.pixels, CV_32F, batch.pixels.depth() == CV_8U ? 0.1 : 0.01, -20);
    }
  }
  return input;
}

Parameters parameters_of(const harness::Settings& settings) {
  Parameters parameters{method_named(settings.text("method")), {}};
  for (const double size : settings.numbers("cell_sizes")) {
    parameters.cell_sizes.push_back(static_cast<int>(size));
    if (parameters.cell_sizes.back() != size) {
      throw InvalidArgument("a cell size must be whole, not " + voxpix::detail::number_text(size));
    }
  }
  if (settings.number("k") > 0) parameters.k = settings.number("k");
  detail::check_parameters(parameters);
  return parameters;
}

}  // namespace voxpix::lcm
