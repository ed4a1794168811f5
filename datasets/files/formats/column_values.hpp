#pragma once

#include <optional>
#include <vector>

#include "files/formats/column_names.hpp"
#include "files/text.hpp"

// What the values of a text cloud's columns show, where no names do.
namespace voxpix::datasets {

/// Of one sample of the rows, which starts with the first `kFirstRows`.
using Column = std::vector<double>;
constexpr std::size_t kFirstRows = 32;

bool starts_with_number_or_time(const std::vector<Column>& sample);

/// Three columns without names whose length is 1, or 0 where a point has no normal. Whole numbers
/// may also be flags, so they count only where normals are usual, and if written with decimals.
std::optional<Axes> unnamed_normals(const Names& names, const Words& first_row,
                                    const std::vector<Column>& sample);

}  // namespace voxpix::datasets
