#include "files/formats/column_values.hpp"

#include <algorithm>
#include <cmath>

namespace voxpix::datasets {
namespace {

bool has_fractions(const Column& column) {
  return std::any_of(column.begin(), column.end(),
                     [](double value) { return std::abs(value - std::trunc(value)) > 0; });
}

/// As normals are, and often colours and intensities.
bool is_within_one(const Column& column) {
  return std::none_of(column.begin(), column.end(),
                      [](double value) { return std::abs(value) > 1.01; });
}

/// Along a grid's row the first column also does, but the second stays.
bool starts_rising_evenly(const std::vector<Column>& sample) {
  const Column& first = sample[0];
  const double step = first[1] - first[0];
  bool is_grid = true;
  for (std::size_t row = 1; row < std::min(first.size(), kFirstRows); ++row) {
    if (!(std::abs(first[row] - first[0] - step * row) < step / 10)) return false;
    is_grid &= sample[1][row] == sample[1][0];
  }
  return !is_grid;
}

/// Whole numbers, and then three columns of fractions that are no normals or colours of a grid.
bool starts_with_indices(const std::vector<Column>& sample) {
  const std::ptrdiff_t whole =
      std::find_if(sample.begin(), sample.end(), has_fractions) - sample.begin();
  const auto three_hold = [&](std::size_t from, auto test) {
    return from + 3 <= sample.size() && std::all_of(&sample[from], &sample[from] + 3, test);
  };
  return whole > 0 && three_hold(whole, has_fractions) &&
         (whole == 1 || !three_hold(std::max<std::ptrdiff_t>(whole, 3), is_within_one));
}

/// Each sign alone is also a sound cloud's: a sorted one, a wall, one far out, or one with
/// decibels.
bool starts_with_time(const std::vector<Column>& sample) {
  constexpr double kFar = 1e4, kWeek = 604800, kEpoch = 1e9;
  std::array<double, 4> least{}, span{};
  for (int at = 0; at < 4; ++at) {
    const auto [min, max] = std::minmax_element(sample[at].begin(), sample[at].end());
    least[at] = *min;
    span[at] = *max - *min;
  }
  const bool rises = std::is_sorted(sample[0].begin(), sample[0].end());
  const bool is_thin = span[0] > 0 && 10 * span[0] < std::min(span[1], span[2]);
  // On a map x and y are both far, and z is not.
  const bool is_no_map =
      least[2] > kFar ? least[0] < kWeek : least[0] > kFar && std::abs(least[1]) < kFar;
  const bool fourth_is_signed = least[3] < -1.01;
  return sample[0][0] > kEpoch ||
         (has_fractions(sample[3]) && rises + is_thin + is_no_map + fourth_is_signed >= 2);
}

}  // namespace

bool starts_with_number_or_time(const std::vector<Column>& sample) {
  if (sample.empty() || sample[0].size() < 3) return false;
  return starts_rising_evenly(sample) || starts_with_indices(sample) || starts_with_time(sample);
}

std::optional<Axes> unnamed_normals(const Names& names, const Words& first_row,
                                    const std::vector<Column>& sample) {
  std::optional<Axes> normals;
  int best = 0;
  for (std::size_t at = 3; at + 3 <= sample.size(); ++at) {
    const Column* part = &sample[at];
    int units = 0, others = 0;
    for (std::size_t index = 0; index < part->size(); ++index) {
      const double length = std::hypot(part[0][index], part[1][index], part[2][index]);
      if (length > 0) ++(std::abs(length - 1) < 0.01 ? units : others);
    }
    const bool is_free = std::all_of(&names[at], &names[at] + 3,
                                     [](const std::string& name) { return name.empty(); });
    const bool is_usual =
        at % 3 == 0 && first_row[at].find_first_of(".,") != std::string_view::npos;
    const int signs = 2 * std::count_if(part, part + 3, has_fractions) + (is_usual ? 1 : 0);
    if (!is_free || units <= 9 * others || signs <= best) continue;
    best = signs;
    normals = {at, at + 1, at + 2};
  }
  return normals;
}

}  // namespace voxpix::datasets
