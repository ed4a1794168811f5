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
#include "problems/edge/placed_job.hpp"
#include "problems/edge/variants.hpp"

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
  const auto& row = harness::find_variant(harness::edge_variants(), options.algorithm.variant);
  const cv::Mat image = datasets::read_unsigned_image(options.image);
  const int bits = 8 * image.elemSize();
  const bool maps = !options.magnitude.empty() || !options.direction.empty();
  harness::require_edge_support(row.variant, bits, maps);

  const auto engine = row.make(parameters, options.algorithm.execution);
  const harness::EdgeOutputs found = harness::find_edges(*engine, image, 1, maps);
  const int edges = cv::countNonZero(found.edges);
  Json facts = {{"variant", row.variant.name},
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
                             image.rows, 100.0 * edges / image.total(), row.variant.name);
  }
  return ExitStatus::success;
}

}  // namespace voxpix::cli
