#include "files/formats/text_rows.hpp"

#include <algorithm>
#include <utility>

#include "files/file_error.hpp"

namespace voxpix::datasets {

bool may_group_thousands(std::string_view word) {
  word = trimmed(word, "+-");
  const std::size_t comma = word.find(',');
  return comma >= 1 && comma <= 3 && word.size() == comma + 4 && word[0] != '0';
}

bool TextRows::next() {
  while (!std::exchange(started_, true) || lines_.next()) {
    if (is_comment(lines_.line())) continue;
    read_cells();
    if (std::all_of(cells_.begin(), cells_.end(), [](auto cell) { return cell.empty(); })) continue;
    // A .pts file of several scans counts each.
    if (const auto count = parse_number<std::uint32_t>(cells_[0]);
        cells_.size() == 1 && count && rows_ > 0 && rows_ == layout_.promised) {
      layout_.promised += *count;
      continue;
    }
    check_cell_count();
    ++rows_;
    return true;
  }
  if (rows_ < layout_.promised)
    refuse("it is cut short: it counts {} points, and has {}", layout_.promised, rows_);
  // Three fixed decimals would also stand on the numbers below 1,000.
  const bool may_group =
      layout_.delimiter == ',' || (layout_.delimiter != ';' && has_whole_coordinate_);
  if (decimal_mark_ == ',' && may_group && !comma_is_decimal_) {
    refuse("its commas may mark decimals or thousands; save it with decimal points only");
  }
  return false;
}

void TextRows::read_cells() {
  constexpr int kMaxBreaksInCells = 100;
  const std::size_t line = lines_.number();
  for (int breaks = 0; !split_cells(lines_.line(), layout_.delimiter, cells_); ++breaks) {
    if (breaks == kMaxBreaksInCells || !lines_.extend())
      refuse("line {}: a quote stays open", line);
  }
}

/// A cell too many or too few may have shifted the coordinates. Empty cells at the end cannot have.
void TextRows::check_cell_count() {
  const std::size_t columns = layout_.names.size();
  const std::size_t last_axis = *std::max_element(layout_.axes.begin(), layout_.axes.end());
  std::size_t filled = cells_.size();
  while (cells_[filled - 1].empty()) --filled;
  if (filled > columns || cells_.size() < (layout_.delimiter == ' ' ? columns : last_axis + 1)) {
    refuse("line {} has {} values for {} columns: {}", lines_.number(), filled, columns,
           excerpt(lines_.line()));
  }
  const std::size_t cells_above = std::exchange(cells_above_, cells_.size());
  const bool unfinished = lines_.line().end() == lines_.rest().end();
  if (unfinished && cells_.size() < cells_above && cells_.size() == last_axis + 1) {
    refuse("it is cut short in line {}", lines_.number());
  }
}

std::optional<double> TextRows::number(std::size_t column) {
  const std::string_view word = cell(column);
  if (word.empty() || word == "NA") return std::nan("");
  const auto value = parse_with_decimal_comma(word);
  const auto mark =
      std::find_if(word.begin(), word.end(), [](char c) { return c == '.' || c == ','; });
  if (!value || mark == word.end()) return value;
  if (decimal_mark_ == 0) decimal_mark_ = *mark;
  if (*mark == ',' && !may_group_thousands(word)) comma_is_decimal_ = true;
  if (decimal_mark_ != *mark) {
    refuse(
        "line {}: at {} it mixes decimal points and commas; save it without thousands "
        "separators",
        lines_.number(), excerpt(word));
  }
  return value;
}

bool TextRows::has_decimal_comma() const {
  if (decimal_mark_ != 0) return decimal_mark_ == ',';
  if (layout_.delimiter != ';') return false;  // with others, a comma may be part of a label
  return std::any_of(cells_.begin(), cells_.end(), [](std::string_view word) {
    return word.find(',') != std::string_view::npos && parse_with_decimal_comma(word);
  });
}

double TextRows::coordinate(int axis) {
  const auto value = number(layout_.axes[axis]);
  has_whole_coordinate_ |= value && *value == std::trunc(*value) &&
                           cell(layout_.axes[axis]).find(',') == std::string_view::npos;
  if (!value) {
    refuse("line {}: {} in column {}, which is {}, is not a number; --columns can name another",
           lines_.number(), excerpt(cell(layout_.axes[axis])), layout_.axes[axis] + 1, "xyz"[axis]);
  }
  return *value;
}

}  // namespace voxpix::datasets
