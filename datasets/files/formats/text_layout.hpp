#pragma once

#include <array>
#include <string>
#include <vector>

#include "files/formats/column_names.hpp"
#include "files/text.hpp"

namespace voxpix::datasets {

/// Replaces `cells` by those of `line`, without their blanks and quotes. A space as `delimiter`
/// stands for any run of blanks. Returns false if a quote is still open at the end.
bool split_cells(std::string_view line, char delimiter, Words& cells);

bool is_comment(std::string_view line);

/// How a text file arranges its points.
struct TextLayout {
  Lines first_row;
  char delimiter = ' ';
  std::vector<std::string> names{};  ///< One for each column; usable as a field's name
  Axes axes{0, 1, 2};
  std::optional<Axes> normals{};
  std::uint64_t promised = 0;  ///< By a line that counts the points
};

/// Looks at the lines above the rows, and at a sample of the rows. Throws the cause if they leave
/// any doubt which columns are x, y and z, unless those are `given`.
TextLayout find_layout(std::string_view text, const std::optional<Axes>& given);

}  // namespace voxpix::datasets
