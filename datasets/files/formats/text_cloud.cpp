#include <algorithm>
#include <iterator>
#include <map>

#include <fmt/format.h>

#include "files/formats/formats.hpp"
#include "files/formats/text_rows.hpp"

namespace voxpix::datasets {
namespace {

constexpr std::uint64_t kMaxTextBytes = std::uint64_t{32} << 30;

void append(CloudTable& table, double value) {
  table.data.resize(table.data.size() + sizeof value);
  store(&table.data[table.data.size() - sizeof value], value);
}

/// As a timestamp in nanoseconds would.
bool loses_digits(std::string_view word, double value) {
  std::int64_t whole = 0;
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), whole);
  return error == std::errc() && stop == word.end() && static_cast<long double>(whole) != value;
}

/// A name from a file must stay one cell, and must not become a spreadsheet's formula.
std::string column_name(const Field& field, std::size_t index) {
  std::string name = field.count == 1 ? field.name : fmt::format("{}_{}", field.name, index);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return std::strchr("\",;([", c) != nullptr; }, '_');
  return std::strchr("=+-@#%/", name[0]) != nullptr ? '_' + name : name;
}

/// From left to right, the columns that a text's table holds, each with its field there.
std::map<std::size_t, std::size_t> columns_in_table(const TextLayout& layout) {
  std::map<std::size_t, std::size_t> fields;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (layout.normals) fields[(*layout.normals)[axis]] = 3 + axis;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) fields[layout.axes[axis]] = axis;
  return fields;
}

}  // namespace

CloudTable read_text(const InputFile& file, const std::optional<Axes>& columns) {
  if (file.size() > kMaxTextBytes) refuse("it is past the limit of 32 GiB for text");
  require_text(file.text(0, 4096));
  CloudTable table;
  for (const char* name : {"x", "y", "z"}) table.add_field(name, ScalarType::of<double>());
  table.text = file.text(0);
  table.text_columns = columns;
  TextRows rows(table.text, columns);
  const auto& normals = rows.layout().normals;
  for (int axis = 0; axis < 3 && normals; ++axis)
    table.add_field(rows.layout().names[(*normals)[axis]], ScalarType::of<double>());
  while (rows.next()) {
    for (int axis = 0; axis < 3; ++axis) append(table, rows.coordinate(axis));
    for (int axis = 0; axis < 3 && normals; ++axis)
      append(table, rows.number((*normals)[axis]).value_or(NAN));
    check_point_count(table.size());
  }
  return table;
}

CloudTable with_text_columns(const CloudTable& table) {
  TextRows rows(table.text, table.text_columns);
  const TextLayout& layout = rows.layout();
  CloudTable all;
  for (const auto& name : layout.names) all.add_field(name, ScalarType::of<double>());
  all.axes = layout.axes;
  const auto moved = columns_in_table(layout);
  for (std::size_t index = 0; rows.next(); ++index) {
    for (std::size_t column = 0; column < layout.names.size(); ++column) {
      const auto value = rows.number(column);
      if (!value || loses_digits(rows.cell(column), *value)) {
        refuse("it cannot hold {} of column {}; write a {}", excerpt(rows.cell(column)),
               excerpt(layout.names[column]), table.extension);
      }
      append(all, *value);
    }
    for (const auto& [column, field] : moved) {
      store(all.point(index) + all.fields[column].offset,
            load<double>(table.point(index) + table.fields[field].offset));
    }
  }
  return all;
}

void rewrite_text(std::ostream& file, const CloudTable& table) {
  TextRows rows(table.text, table.text_columns);
  const auto moved = columns_in_table(rows.layout());
  bool decimal_comma = false;  // which may first show in the last row
  for (TextRows all_rows = rows; !decimal_comma && all_rows.next();) {
    for (int axis = 0; axis < 3; ++axis) all_rows.coordinate(axis);
    decimal_comma = all_rows.has_decimal_comma();
  }

  const char* copied = table.text.data();
  for (std::size_t index = 0; rows.next(); ++index) {
    if (!is_finite(table.position(index))) continue;
    for (const auto& [column, field] : moved) {
      const std::string_view cell = rows.cell(column);
      const auto value = load<double>(table.point(index) + table.fields[field].offset);
      if (field >= 3 && (std::isnan(value) || value == rows.number(column))) continue;
      std::string number = fmt::to_string(value);
      if (decimal_comma) std::replace(number.begin(), number.end(), '.', ',');
      if (rows.layout().delimiter != ';' && may_group_thousands(number)) number += '0';
      const bool quoted = cell.data() != table.text.data() && *std::prev(cell.data()) == '"';
      if (!quoted && number.find(rows.layout().delimiter) != std::string::npos) {
        number = fmt::format("\"{}\"", number);
      }
      file.write(copied, cell.data() - copied) << number;
      copied = cell.data() + cell.size();
    }
  }
  file.write(copied, table.text.data() + table.text.size() - copied);
}

void write_text(std::ostream& file, const CloudTable& table, char delimiter) {
  std::vector<Field> fields = table.plain_fields();
  for (int axis = 2; axis >= 0; --axis) {  // x, y and z come first, as other programs expect
    std::stable_partition(fields.begin(), fields.end(), [&](const Field& field) {
      return field.offset == table.axis(axis).offset;
    });
  }
  std::string row = delimiter == ' ' ? "# " : "";
  const auto write_row = [&] {
    row.back() = '\n';
    file << row;
    row.clear();
  };
  for (const Field& field : fields) {
    for (std::size_t at = 0; at < field.count; ++at) row += column_name(field, at) + delimiter;
  }
  if (delimiter == ' ' && fields.size() == 3) row.clear();  // a plain .xyz has no header
  if (!row.empty()) write_row();

  for (std::size_t index = 0; index < table.size(); ++index) {
    for (const Field& field : fields) {
      const char* from = table.point(index) + field.offset;
      for (const char* end = from + field.bytes(); from != end; from += field.type.size) {
        field.type.visit([&](auto zero) { row += fmt::to_string(load<decltype(zero)>(from)); });
        row += delimiter;
      }
    }
    write_row();
  }
}

}  // namespace voxpix::datasets
