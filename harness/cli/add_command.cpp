#include "cli/commands.hpp"

#include <algorithm>

#include "files/cloud_formats.hpp"
#include "files/output.hpp"
#include "files/text.hpp"
#include "problems/add/problem.hpp"
#include "runner/instance.hpp"

namespace voxpix::cli {
namespace {

using datasets::CloudTable;
using datasets::Position;

Position parse_offset(const std::string& text) {
  datasets::Words words;
  datasets::split(text, words, 3, ", ");
  Position offset{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto number = words.size() == 3 ? datasets::parse_number<double>(words[axis]) : HUGE_VAL;
    if (!number || !std::isfinite(static_cast<float>(*number))) {
      datasets::refuse("--offset must be three finite numbers, as in 2,3,4.5, not {}",
                       datasets::excerpt(text));
    }
    offset[axis] = *number;
  }
  return offset;
}

std::array<float, 4> as_floats(const Position& position) {
  std::array<float, 4> floats{};
  std::copy(position.begin(), position.end(), floats.begin());
  return floats;
}

/// Returns the number of points moved.
std::size_t add_in_floats(CloudTable& table, const Position& offset,
                          const harness::Variant& variant, const Execution& execution) {
  using namespace harness;
  std::vector<std::array<float, 4>> points;
  points.reserve(table.size());
  for (std::size_t index = 0; index < table.size(); ++index) {
    const Position position = table.position(index);
    if (datasets::is_finite(position)) points.push_back(as_floats(position));
  }
  const ArraySpec cloud = ArraySpec::of(Content::offset_points, view_points(points));
  const Task task{"add", {}, {{{"offset", std::vector<double>(offset.begin(), offset.end())}}}};
  Instance(variant.entry, task, {{cloud, points.data()}}, execution).run();
  auto next = points.cbegin();
  return table.move_points([&](const Position&) {
    const auto& point = *next++;
    return Position{point[0], point[1], point[2]};
  });
}

}  // namespace

ExitStatus run_add(const AddOptions& options) {
  const Position offset = parse_offset(options.offset);
  const auto& variant = harness::find_variant(harness::add_variants(), options.variant);
  if (!options.overwrite_input) datasets::refuse_overwriting(options.output, {options.cloud});
  datasets::check_cloud_output(options.output, options.cloud);
  CloudTable table = datasets::read_table(options.cloud, options.reading);
  const auto add = [&](const Position& position) {
    return Position{position[0] + offset[0], position[1] + offset[1], position[2] + offset[2]};
  };
  table.widen_for(add);

  // The variants compute in floats, which would round any other coordinates, or a long offset.
  const auto is_float = [&](std::size_t field) { return table.fields[field].type.is<float>(); };
  const bool floats =
      std::all_of(table.axes.begin(), table.axes.end(), is_float) && datasets::fits_floats(offset);
  const std::size_t moved =
      floats ? add_in_floats(table, offset, variant, options.execution) : table.move_points(add);
  datasets::write_table(options.output, table, options.reading.bin_floats);

  if (options.json) {
    print_json({{"output", options.output},
                {"points", moved},
                {"not_finite", table.size() - moved},
                {"offset", offset},
                {"precision", floats ? "float" : "double"},
                {"variant", floats ? Json(variant.name) : Json()}});
  } else {
    std::cout << fmt::format("{}: moved {} of {} points {}\n", options.output, moved, table.size(),
                             floats ? "with " + variant.name : "in doubles, on the CPU");
  }
  return ExitStatus::success;
}

}  // namespace voxpix::cli
