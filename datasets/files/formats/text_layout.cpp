#include "files/formats/text_layout.hpp"

#include <algorithm>

#include "files/cloud_table.hpp"

namespace voxpix::datasets {
namespace {

constexpr std::string_view kDelimiters = ";\t, ";  // the likeliest to be meant comes first
constexpr std::size_t kMaxLinesAbove = 200;        // that are no comments
constexpr const char* kCure =
    "name x, y and z in a header, or count them with --columns, as in --columns 2,3,4";

/// The column names on a line, without comment marks and units: `//X [m]` gives `X`.
Names names_on(std::string_view line, char delimiter) {
  Words cells;
  split_cells(trimmed(line, " #/%"), delimiter, cells);
  Names names;
  for (const std::string_view cell : cells) {
    const std::size_t unit = cell.find_first_of("([");
    if (unit != 0 || delimiter != ' ') names.emplace_back(trimmed(cell.substr(0, unit)));
  }
  return names;
}

struct Split {
  char delimiter = ' ';
  std::size_t numbers = 0;
  Words cells;
};

/// The first delimiter that cuts three numbers out of the line, or else the one that cuts most.
Split best_split(std::string_view line) {
  Split best;
  for (const char delimiter : kDelimiters) {
    Split split{delimiter, 0, {}};
    split_cells(line, delimiter, split.cells);
    for (const auto cell : split.cells) split.numbers += parse_with_decimal_comma(cell) ? 1 : 0;
    const std::size_t missing = std::count(split.cells.begin(), split.cells.end(), "NA");
    if (split.numbers + missing == split.cells.size()) split.numbers += missing;
    if (split.numbers >= 3) return split;
    if (split.numbers > best.numbers) best = split;
  }
  return best;
}

/// Whether a line that no header precedes is the first row, and no title such as `Scan 12 2024`.
bool is_row(const Split& row, std::string_view line) {
  if (row.numbers >= 3 && row.delimiter != ' ') return true;
  if (row.numbers < 2 || 2 * row.numbers <= row.cells.size()) return false;
  return row.numbers >= 3 || row.cells[0].empty() || parse_with_decimal_comma(row.cells[0]) ||
         line.find('.') != std::string_view::npos;
}

/// Tabs that only line up columns leave the same cells empty in the next row.
bool is_padded_with_tabs(const Split& row, Lines lines) {
  if (row.delimiter != '\t' || row.numbers < 3) return false;
  const std::size_t gap = std::find(row.cells.begin(), row.cells.end(), "") - row.cells.begin();
  const Words next = lines.next() ? best_split(lines.line()).cells : row.cells;
  return gap < 3 && gap < next.size() && next[gap].empty();
}

struct Header {
  char delimiter;
  Names names;
  Axes axes;
  bool in_comment = false;
};

/// Prose also mentions x, y and z, so words in a comment must start as a header would.
bool reads_as_prose(const Header& header) {
  const Names& names = header.names;
  if (!header.in_comment || header.delimiter != ' ') return false;
  const auto has_comma = [](const std::string& name) {
    return name.find(',') != std::string::npos;
  };
  const bool axis_first = std::count(header.axes.begin(), header.axes.end(), 0) != 0;
  return std::any_of(names.begin(), names.end(), has_comma) ||
         !(axis_first || is_usual_column(names[0]));
}

std::optional<Header> header_in(std::string_view text, bool in_comment) {
  for (const char delimiter : kDelimiters) {
    const Names names = names_on(text, delimiter);
    const auto axes = axes_among(names);
    if (!axes) continue;
    Header header{delimiter, names, *axes, in_comment};
    if (!reads_as_prose(header)) return header;
  }
  return std::nullopt;
}

/// Whether three or more cells count up from 0, as pandas heads columns that have no names.
bool numbers_the_columns(const Words& cells, std::size_t first = 0) {
  for (std::size_t at = first; at < cells.size(); ++at) {
    if (cells[at] != std::to_string(at - first)) return false;
  }
  return cells.size() >= first + 3;
}

/// In a table of decimals such a row may be either. Among whole numbers it is a point.
void require_no_column_numbers(const Split& row, Lines lines) {
  const std::string_view line = lines.line();
  if (!numbers_the_columns(row.cells) || !lines.next()) return;
  const Words next = best_split(lines.line()).cells;
  const auto has_decimals = [](std::string_view cell) {
    return cell.find_first_of(".,") != std::string_view::npos;
  };
  if (next.size() < 3 || !std::all_of(next.begin(), next.begin() + 3, has_decimals)) return;
  refuse(
      "its first row {} may be a point or number the columns; name them x, y and z above it, "
      "or in its place",
      excerpt(line));
}

std::optional<Header> header_on(Lines lines, const Split& row) {
  const std::string_view line = lines.line();
  if (numbers_the_columns(row.cells, 1) && row.cells[0].empty()) {  // above a row index
    return Header{row.delimiter, Names(row.cells.size()), {1, 2, 3}};
  }
  if (numbers_the_columns(row.cells) && lines.next() &&
      best_split(lines.line()).cells.size() == row.cells.size() + 1) {
    return Header{row.delimiter, Names(row.cells.size() + 1), {1, 2, 3}};
  }
  if (!is_comment(line)) return row.numbers >= 3 ? std::nullopt : header_in(line, false);
  // A comment may have a label, as in `# columns: x y z`.
  const std::size_t colon = std::min(line.find(": "), line.size() - 1);
  const auto labelled = header_in(line.substr(colon + 1), true);
  return labelled ? labelled : header_in(line, true);
}

/// Without a header, x, y and z come first, unless a line above may name the columns otherwise.
void require_no_other_names(std::string_view above, const Split& row, bool is_last) {
  const std::size_t columns = row.cells.size();
  const Names names = names_on(above, row.delimiter);
  // One word of a title, as in `North wall scan`, proves nothing.
  const bool is_list = names.size() > 3 && (is_comment(above) ? row.delimiter != ' ' : is_last);
  bool names_columns = names.size() == columns &&
                       (is_list || has_axis_out_of_place(names, row.delimiter == ' ' ? 2 : 1));
  // A name may have a space in it, as in `# point id x y z`.
  const Names words = names_on(above, ' ');
  if (const auto axes = axes_among(words);
      axes && (*axes)[0] > 0 && above.find(',') == std::string_view::npos) {
    names_columns |= words.size() >= columns && words.size() - (*axes)[2] + 2 < columns;
  }
  if (names_columns)
    refuse("its header {} does not say which columns are x, y and z; {}", excerpt(above), kCure);
}

/// By the first rows: whether the first column counts, or is a time, with three more after it.
bool starts_with_number_or_time(Lines lines, char delimiter) {
  constexpr std::size_t kRows = 32;
  constexpr double kEpoch = 1e9;
  std::vector<std::array<double, 4>> rows;
  Words cells;
  do {
    split_cells(lines.line(), delimiter, cells);
    if (is_comment(lines.line()) || cells.size() < 4) continue;
    auto& row = rows.emplace_back();
    for (int at = 0; at < 4; ++at) row[at] = parse_with_decimal_comma(cells[at]).value_or(NAN);
  } while (rows.size() < kRows && cells.size() >= 4 && lines.next());
  if (rows.size() < 3 || std::isnan(rows[0][3])) return false;
  const auto all = [&](auto holds) { return std::all_of(rows.begin(), rows.end(), holds); };
  const auto is_whole = [&](int at) {
    return all([at](auto& row) { return row[at] == std::trunc(row[at]); });
  };
  const double step = rows[1][0] - rows[0][0];
  const bool rises_evenly =
      step > 0 && all([&](auto& row) {
        return std::abs(row[0] - rows[0][0] - step * (&row - rows.data())) < step / 10;
      });
  const bool is_grid = all([&](auto& row) { return row[1] == rows[0][1]; });
  return (rises_evenly && !is_grid) || rows[0][0] > kEpoch ||
         (is_whole(0) && !is_whole(1) && !is_whole(2) && !is_whole(3));
}

/// After x, y and z, three columns of unit length are no colour.
std::optional<Axes> unnamed_normals(const Split& row) {
  if (row.cells.size() < 6) return std::nullopt;
  double squared = 0;
  bool has_decimals = false;
  for (int at = 3; at < 6; ++at) {
    squared += std::pow(parse_with_decimal_comma(row.cells[at]).value_or(NAN), 2);
    has_decimals |= row.cells[at].find_first_of(".,") != std::string_view::npos;
  }
  return has_decimals && std::abs(squared - 1) < 0.005 ? std::optional(Axes{3, 4, 5})
                                                       : std::nullopt;
}

/// A comment need not name every column, and may only mention the axes.
void fit_to_row(Header& header, const Split& row, const Lines& lines) {
  // pandas and R give their row index no name, which spaces cannot show.
  if (header.names.size() + 1 == row.cells.size() && !header.in_comment &&
      starts_with_number_or_time(lines, row.delimiter)) {
    header.names.emplace(header.names.begin());
    for (std::size_t& axis : header.axes) ++axis;
  }
  if (!header.in_comment || row.numbers < 3 || header.names.size() == row.cells.size()) return;
  if (header.axes == Axes{0, 1, 2}) {
    header.names.resize(row.cells.size());
  } else if (row.cells.size() == 3) {
    header = {row.delimiter, Names(3), {0, 1, 2}};
  }
}

void name_columns(TextLayout& layout) {
  for (std::size_t column = 0; column < layout.names.size(); ++column) {
    std::string& name = layout.names[column];
    std::replace_if(name.begin(), name.end(), [](unsigned char c) { return c <= ' '; }, '_');
    if (name.empty()) name = fmt::format("column_{}", column + 1);
  }
  for (int axis = 0; axis < 3; ++axis) layout.names[layout.axes[axis]] = "xyz"[axis];
}

TextLayout layout_from(const Lines& lines, const Split& row, std::optional<Header> header,
                       const Words& above, const std::optional<Axes>& given) {
  TextLayout layout{lines, row.delimiter, Names(row.cells.size())};
  if (header) {
    fit_to_row(*header, row, lines);
    if (row.numbers < 3) layout.delimiter = header->delimiter;
    if (!given || header->names.size() == row.cells.size()) layout.names = header->names;
    layout.axes = header->axes;
  } else {
    if (row.cells.size() < 3) refuse("its rows have fewer than the three columns x, y and z");
    require_no_column_numbers(row, lines);
  }
  if (given) {
    if (*std::max_element(given->begin(), given->end()) >= layout.names.size()) {
      refuse("--columns names a column past its {}", layout.names.size());
    }
    for (const std::size_t axis : layout.axes)
      layout.names[std::min(axis, layout.names.size() - 1)].clear();
    layout.axes = *given;
  } else if (!header) {
    for (const auto& line : above) require_no_other_names(line, row, &line == &above.back());
    if (starts_with_number_or_time(lines, row.delimiter)) {
      refuse("its first column may be a point's number or time; {}", kCure);
    }
  }
  if (layout.names.size() > kMaxValues) refuse("it has more than {} columns", kMaxValues);
  layout.normals = header || given ? normals_among(layout.names) : unnamed_normals(row);
  name_columns(layout);
  for (int axis = 0; axis < 3 && layout.normals; ++axis)
    layout.names[(*layout.normals)[axis]] = fmt::format("normal_{}", "xyz"[axis]);
  return layout;
}

}  // namespace

bool split_cells(std::string_view line, char delimiter, Words& cells) {
  const auto separates = [=](char c) { return c == delimiter || (delimiter == ' ' && c == '\t'); };
  const auto pads = [&](char c) {
    return (c == ' ' || c == '\t') && (delimiter == ' ' || !separates(c));
  };
  cells.clear();
  const char* end = line.data() + line.size();
  for (const char* at = line.data(); cells.size() <= kMaxValues; ++at) {
    const char* cell = std::find_if_not(at, end, pads);
    if (cell == end && delimiter == ' ') break;
    for (at = cell; at != end && *at == '"'; ++at) {  // goes round again for a doubled quote
      at = std::find(at + 1, end, '"');
      if (at == end) return false;
    }
    at = std::find_if(at, end, separates);
    cells.push_back(trimmed(std::string_view(cell, at - cell), " \t\""));
    if (at == end) break;
  }
  return true;
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (line.substr(0, 2) == "//" || line.substr(0, 1) == "%") return true;
  // A spreadsheet's errors, such as #N/A and #DIV/0!, are values.
  const std::string_view first = line.substr(0, line.find_first_of(kDelimiters));
  const bool error = first == "#N/A" || first.find_first_of("!?") == first.size() - 1;
  return line.substr(0, 1) == "#" && !(error && first.size() < line.size());
}

TextLayout find_layout(std::string_view text, const std::optional<Axes>& given) {
  std::optional<Header> header;
  std::uint64_t promised = 0;
  Words above;
  Lines lines(text);
  for (std::size_t skipped = 0; skipped < kMaxLinesAbove && lines.next();) {
    skipped += is_comment(lines.line()) ? 0 : 1;
    Split row = is_comment(lines.line()) ? Split() : best_split(lines.line());
    if (auto found = header_on(lines, row)) {
      if (!header || header->in_comment || !found->in_comment) header = std::move(found);
      continue;
    }
    if (const auto count = parse_number<std::uint64_t>(trimmed(lines.line()))) {
      promised = *count;
      continue;
    }
    if (!header && is_padded_with_tabs(row, lines)) {
      split_cells(lines.line(), row.delimiter = ' ', row.cells);
    }
    if (header ? row.numbers > 0 : is_row(row, lines.line())) {
      TextLayout layout = layout_from(lines, row, header, above, given);
      layout.promised = promised;
      return layout;
    }
    above.push_back(lines.line());
  }
  refuse("it holds no rows of x, y and z");
}

}  // namespace voxpix::datasets
