#include "cli/edge_command.hpp"

#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include <voxpix/error.hpp>

#include "cli/json_output.hpp"
#include "edge/engine.hpp"
#include "files/image.hpp"
#include "files/output.hpp"
#include "problems/edge/variants.hpp"
#include "runner/instance.hpp"

namespace voxpix::cli {
namespace {

void check_outputs(const EdgeOptions& options) {
  datasets::check_output(options.output);
  std::set<std::filesystem::path> seen;
  for (const std::string& path : {options.output, options.magnitude, options.direction}) {
    if (path.empty()) continue;
    datasets::check_image_output(path);
    if (!options.algorithm.overwrite_input) datasets::refuse_overwriting(path, {options.image});
    if (!seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second) {
      throw InvalidArgument(path + ": it is named for two outputs");
    }
  }
}

struct EdgeOutputs {
  cv::Mat1b edges;
  cv::Mat1f magnitude;
  cv::Mat1b direction;
};

EdgeOutputs find_edges(const harness::Variant& variant, const cv::Mat& image, bool maps,
                       const EdgeOptions& options) {
  const harness::Task task = harness::edge_task(variant, image, 1, options.parameters, maps);
  const cv::Size of_maps = maps ? image.size() : cv::Size();
  EdgeOutputs found{cv::Mat1b(image.size()), cv::Mat1f(of_maps), cv::Mat1b(of_maps)};
  const std::array<void*, 4> data = {image.data, found.edges.data, found.magnitude.data,
                                     found.direction.data};
  std::vector<harness::ArrayView> views;
  views.reserve(task.arrays.size());
  for (const harness::ArraySpec& spec : task.arrays) views.emplace_back(spec, data[views.size()]);
  harness::Instance(variant.entry, task, views, options.algorithm.execution).run();
  return found;
}

/// Returns the magnitude that white stands for.
double write_magnitude(const std::string& path, const cv::Mat& magnitude) {
  const double largest = cv::norm(magnitude, cv::NORM_INF);
  cv::Mat picture;
  magnitude.convertTo(picture, CV_8U, largest > 0 ? 255 / largest : 0);
  datasets::write_image(path, picture);
  return largest;
}

}  // namespace

ExitStatus run_edge(const EdgeOptions& options) {
  const edge::Parameters& parameters = options.parameters;
  edge::detail::check_parameters(parameters);
  check_outputs(options);
  const auto& variant = harness::find_variant(harness::edge_variants(), options.algorithm.variant);
  const cv::Mat image = datasets::read_unsigned_image(options.image);
  const int bits = 8 * image.elemSize();
  const bool maps = !options.magnitude.empty() || !options.direction.empty();

  const EdgeOutputs found =
      find_edges(variant, image.isContinuous() ? image : image.clone(), maps, options);
  const int edges = cv::countNonZero(found.edges);
  Json facts = {{"variant", variant.name},
                {"width", image.cols},
                {"height", image.rows},
                {"bits", bits},
                {"edges", edges}};

  // The edges go last: a map that cannot be written then costs no input that they would replace.
  if (!options.magnitude.empty()) {
    facts["max_magnitude"] = write_magnitude(options.magnitude, found.magnitude);
  }
  if (!options.direction.empty()) datasets::write_image(options.direction, found.direction);
  datasets::write_image(options.output, found.edges);

  if (options.algorithm.json) {
    print_json(facts);
  } else {
    std::cout << fmt::format("{} of {}x{} pixels are edges ({:.1f}%), by {}\n", edges, image.cols,
                             image.rows, 100.0 * edges / image.total(), variant.name);
  }
  return ExitStatus::success;
}

}  // namespace voxpix::cli
