#pragma once

#include <optional>
#include <string_view>

#include "files/formats/text_layout.hpp"

namespace voxpix::datasets {

/// Whether a number with a comma reads as well without it, as `1,200` does.
bool may_group_thousands(std::string_view word);

/// Steps through the rows of a text cloud. Throws the cause, with the line, at a malformed one.
class TextRows {
 public:
  TextRows(std::string_view text, const std::optional<Axes>& columns)
      : layout_(find_layout(text, columns)), lines_(layout_.first_row) {}

  const TextLayout& layout() const { return layout_; }

  /// Goes to the first or next row that is neither empty nor a comment, if there is one.
  bool next();

  /// Part of the text, for every column that the row has.
  std::string_view cell(std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  /// NaN for an empty cell, and nothing for words.
  std::optional<double> number(std::size_t column);
  double coordinate(int axis);

  /// Whether the numbers read so far had a decimal comma or, if they had no mark, this row has.
  bool has_decimal_comma() const;

 private:
  void read_cells();
  void check_cell_count();

  TextLayout layout_;
  Lines lines_;
  Words cells_;
  std::size_t cells_above_ = 0;
  std::uint64_t rows_ = 0;
  bool has_whole_coordinate_ = false;
  bool started_ = false;
  char decimal_mark_ = 0;
  bool comma_is_decimal_ = false;
};

}  // namespace voxpix::datasets
