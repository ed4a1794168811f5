#include "files/formats/text_layout.hpp"

#include <algorithm>

#include "files/cloud_table.hpp"
#include "files/formats/column_values.hpp"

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
    if (unit != 0 || delimiter != ' ') names.emplace_back(trimmed(cell.substr(0, unit), " \t'"));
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

[[noreturn]] void refuse_header(std::string_view line) {
  refuse("its header {} does not say which columns are x, y and z; {}", excerpt(line), kCure);
}

/// A list in brackets, as in `# Point cloud (t, x, y, z)`.
std::optional<Header> header_in_brackets(std::string_view line, std::size_t columns) {
  constexpr std::size_t kLongestLine = 1024;
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < std::min(line.size(), kLongestLine); ++at) {
    if (line[at] == '(' || line[at] == '[' || line[at] == '{') open.push_back(at + 1);
    if (open.empty() || (line[at] != ')' && line[at] != ']' && line[at] != '}')) continue;
    auto list = header_in(line.substr(open.back(), at - open.back()), false);
    open.pop_back();
    if (!list || list->axes == Axes{0, 1, 2} || list->names.size() > columns) continue;
    if (lower_case(list->names[0]) == "w") continue;  // a quaternion
    list->in_comment = true;
    // Numbers after the list may be what it names.
    const bool is_sure = list->names.size() == columns && !reads_as_prose(*list) &&
                         line.find_first_of("0123456789", at) == std::string_view::npos;
    if (!is_sure) refuse_header(line);
    return list;
  }
  return std::nullopt;
}

/// Names that follow their numbers, as in `# column 2: x`, on one line or several.
std::optional<Header> numbered_header(const Words& above, std::size_t columns) {
  for (const std::size_t first : {0, 1}) {
    Names names;
    Words words;
    for (const std::string_view line : above) {
      split(line, words, kMaxValues, " \t#%/$:=,;.-()[]'\"");
      for (std::size_t at = 1; at < words.size(); ++at) {
        const auto number = parse_number<std::size_t>(words[at - 1]);
        if (number == first && !axes_among(names)) names.clear();
        if (number == first + names.size()) names.emplace_back(words[at]);
      }
    }
    const auto axes = axes_among(names);
    if (!axes || names.size() > columns) continue;
    if (names.size() == columns) return Header{' ', names, *axes, true};
    if (*axes != Axes{0, 1, 2}) refuse_header(above.back());
  }
  return std::nullopt;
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
  for (const char delimiter : kDelimiters) {
    const Names others =
        names_on(above.substr(std::min(above.find(": "), above.size() - 1) + 1), delimiter);
    for (const Names& list : {others, names_on(above, delimiter)}) {
      names_columns |=
          list.size() == columns && starts_with_other_quantities(list, delimiter == ' ' ? 2 : 1);
    }
  }
  if (names_columns) refuse_header(above);
}

/// The first rows and ever fewer of the later ones, if four numbers start them.
std::vector<Column> sample_columns(Lines lines, const Split& first) {
  constexpr std::size_t kMaxColumns = 32;
  if (first.cells.size() < 4) return {};
  std::vector<Column> sample(std::min(first.cells.size(), kMaxColumns));
  Words cells;
  Column row(sample.size());
  std::size_t index = 0, wanted = 0;
  do {
    if (index++ < wanted) continue;
    split_cells(lines.line(), first.delimiter, cells);
    cells.resize(row.size());
    for (std::size_t at = 0; at < row.size(); ++at)
      row[at] = parse_with_decimal_comma(cells[at]).value_or(NAN);
    if (!std::isfinite(row[0] + row[1] + row[2] + row[3])) continue;
    for (std::size_t at = 0; at < row.size(); ++at) sample[at].push_back(row[at]);
    wanted = index + (sample[0].size() < kFirstRows ? 0 : index / 64);
  } while (lines.next());
  return sample;
}

/// A comment need not name every column, and may only mention the axes.
void fit_to_row(Header& header, const Split& row, const Lines& lines) {
  // pandas and R give their row index no name, which spaces cannot show.
  if (header.names.size() + 1 == row.cells.size() && !header.in_comment &&
      starts_with_number_or_time(sample_columns(lines, row))) {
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
}

TextLayout layout_from(const Lines& lines, const Split& row, std::optional<Header> header,
                       const Words& above, const std::optional<Axes>& given) {
  TextLayout layout{lines, row.delimiter, Names(row.cells.size())};
  if (!header && !given) header = numbered_header(above, row.cells.size());
  for (auto line = above.begin(); !header && !given && line != above.end(); ++line) {
    header = header_in_brackets(*line, row.cells.size());
  }
  if (header) {
    fit_to_row(*header, row, lines);
    if (row.numbers < 3) layout.delimiter = header->delimiter;
    if (!given || header->names.size() == row.cells.size()) layout.names = header->names;
    layout.axes = header->axes;
  } else {
    if (row.cells.size() < 3) refuse("its rows have fewer than the three columns x, y and z");
    require_no_column_numbers(row, lines);
  }
  const bool has_unnamed = layout.names.size() == row.cells.size() && layout.names.back().empty();
  const auto sample = has_unnamed ? sample_columns(lines, row) : std::vector<Column>();
  if (given) {
    if (*std::max_element(given->begin(), given->end()) >= layout.names.size()) {
      refuse("--columns names a column past its {}", layout.names.size());
    }
    for (const std::size_t axis : layout.axes)
      layout.names[std::min(axis, layout.names.size() - 1)].clear();
    layout.axes = *given;
  } else if (!header) {
    for (const auto& line : above) require_no_other_names(line, row, &line == &above.back());
    if (starts_with_number_or_time(sample)) {
      refuse("its first column may be a point's number or time; {}", kCure);
    }
  }
  if (layout.names.size() > kMaxValues) refuse("it has more than {} columns", kMaxValues);
  layout.normals = normals_among(layout.names);
  for (int axis = 0; axis < 3; ++axis) layout.names[layout.axes[axis]] = "xyz"[axis];
  if (!layout.normals) layout.normals = unnamed_normals(layout.names, row.cells, sample);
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
