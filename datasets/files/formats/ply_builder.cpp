#include "files/formats/ply_builder.hpp"

#include "files/formats/ply_types.hpp"

namespace voxpix::datasets {

std::size_t PlyBuilder::header_bytes() const {
  const std::string start = file_.text(0, kLongestHeader);
  Lines lines(start);
  while (lines.next() && trimmed(lines.line()) != "end_header") {
  }
  return lines.rest().data() - start.data();
}

void PlyBuilder::comment(const std::string& line) {
  Words words;
  split(line, words, 3);
  if (words.size() == 3 && (words[1] == "num_cols" || words[1] == "num_rows")) {
    extents_[std::string(words[1])] = parse_number<std::uint32_t>(words[2]).value_or(0);
  } else {
    table_.ply_comments += line + '\n';
  }
}

bool PlyBuilder::declare_element(const std::string& name, std::uint64_t count) {
  in_vertex_ = name == "vertex";
  if (in_vertex_) {
    check_point_count(count);
    vertex_count_ = count;
  } else {
    table_.ply_other_header += fmt::format("element {} {}\n", name, count);
  }
  if (count > file_.size()) {
    refuse("it is cut short: its header promises {} of {}", count, excerpt(name));
  }
  elements_.push_back({name, count, {}});
  return in_vertex_;
}

std::size_t PlyBuilder::declare_property(const std::string& name, ScalarType type,
                                         std::optional<ScalarType> length_type) {
  least_bytes_ += elements_.back().count * (is_ascii_ ? 2 : length_type.value_or(type).size);
  if (least_bytes_ > file_.size()) {
    refuse("it is cut short: its header promises more than its {} bytes", file_.size());
  }
  elements_.back().properties.push_back({name, type, length_type});
  if (in_vertex_) {
    Field& property = properties_.emplace_back(Field{name, type});
    if (in_doubles_ && !length_type && property.is_float_axis())
      property.type = ScalarType::of<double>();
  } else {
    const std::string list = length_type ? "list " + ply_name(*length_type) + ' ' : "";
    table_.ply_other_header += fmt::format("property {}{} {}\n", list, ply_name(type), name);
  }
  return properties_.size() - 1;
}

void PlyBuilder::end_header() {
  header_ended_ = true;
  std::size_t least_stride = 0;
  for (const Field& property : properties_) least_stride += property.bytes();
  table_.data.reserve(vertex_count_ * least_stride);
}

void PlyBuilder::begin_element(bool vertex) {
  in_vertex_ = vertex;
  vertices_begun_ += vertex ? 1 : 0;
}

void PlyBuilder::read_ascii_body() {
  const std::string text = file_.text(0);
  Lines lines(text);
  while (lines.next() && trimmed(lines.line()) != "end_header") {
  }
  Words words;
  for (const Element& element : elements_) {
    for (std::uint64_t row = 0; row < element.count && !element.properties.empty(); ++row) {
      if (!lines.next())
        refuse("it is cut short: its header promises {} of {}", element.count,
               excerpt(element.name));
      split(lines.line(), words, lines.line().size());
      read_ascii_row(element, words, lines.number());
    }
  }
  if (lines.next()) refuse("it has more rows than its header promises");
}

void PlyBuilder::read_ascii_row(const Element& element, const Words& words, std::size_t line) {
  begin_element(element.name == "vertex");
  auto word = words.begin();
  char value[sizeof(double)];
  const auto parse = [&](ScalarType type) {
    if (word == words.end()) refuse("line {} has too few values", line);
    type.visit([&](auto zero) {
      const auto number = parse_number<decltype(zero)>(*word);
      if (!number)
        refuse("line {}: {} is not a number of type {}", line, excerpt(*word), ply_name(type));
      store(value, *number);
    });
    return *word++;
  };
  for (std::size_t index = 0; index < element.properties.size(); ++index) {
    const Property& property = element.properties[index];
    const ScalarType type = in_vertex_ ? properties_[index].type : property.type;
    std::uint32_t length = 1;
    if (property.length_type) {
      parse(*property.length_type);
      length = static_cast<std::uint32_t>(load_double(value, *property.length_type));
      begin_list(index, *property.length_type, length);
    }
    for (; length > 0; --length) {
      const std::string_view text = parse(type);
      if (in_vertex_ && !property.length_type && properties_[index].is_float_axis() &&
          needs_double(text))
        throw NeedsDoubles();
      add_value(type, value);
      if (!in_vertex_) note_viewport(element.name, property.name, load_double(value, type));
    }
  }
  if (word != words.end()) refuse("line {} has too many values", line);
}

void PlyBuilder::note_viewport(const std::string& element, const std::string& name, double value) {
  if (element != "camera" || (name != "viewportx" && name != "viewporty") ||
      !(value >= 0 && value <= kMaxPoints))
    return;
  extents_[name == "viewportx" ? "num_cols" : "num_rows"] = static_cast<std::uint64_t>(value);
}

void PlyBuilder::add_value(ScalarType type, const void* value) {
  std::vector<char>& to = in_vertex_ ? table_.data : table_.ply_other_data;
  const auto* bytes = static_cast<const char*>(value);
  to.insert(to.end(), bytes, bytes + type.size);
  body_bytes_ += type.size;
}

void PlyBuilder::begin_list(std::size_t property, ScalarType length_type, std::uint32_t length) {
  if (!in_vertex_) return add_value(length_type, &length);
  body_bytes_ += length_type.size;
  Field& list = properties_[property];
  if (vertices_begun_ == 1) list.count = length;
  if (list.count != length) refuse("its vertices' list {} varies in length", excerpt(list.name));
}

/// Of an organised cloud, PCL may write only the finite points, and a grid that lists each one's
/// index.
void PlyBuilder::spread_over_range_grid() {
  const std::uint64_t cells = extents_["num_cols"] * extents_["num_rows"];
  if (table_.ply_other_header !=
      fmt::format("element range_grid {}\nproperty list uchar int vertex_indices\n", cells))
    return;
  std::vector<char> grid(cells * table_.stride);
  const char* entry = table_.ply_other_data.data();
  for (char* to = grid.data(); to != grid.data() + grid.size(); to += table_.stride) {
    const int count = static_cast<std::uint8_t>(*entry++);
    if (count > 1 || (count == 1 && load<std::uint32_t>(entry) >= table_.size()))
      refuse("its range_grid does not list single vertices");
    if (count == 1) std::copy_n(table_.point(load<std::uint32_t>(entry)), table_.stride, to);
    for (int axis = 0; axis < 3 && count == 0; ++axis) {
      const Field& field = table_.axis(axis);
      if (field.type.kind == 'F') store_double(to + field.offset, field.type, NAN);
    }
    entry += count * sizeof(std::int32_t);
  }
  table_.data = std::move(grid);
  table_.ply_other_header.clear();
  table_.ply_other_data.clear();
}

CloudTable PlyBuilder::finish() {
  if (!header_ended_) refuse("it is cut short: the header has no end_header line");
  if (!is_ascii_) file_.require_end(header_bytes() + body_bytes_);
  for (const Field& property : properties_) {
    table_.add_field(property.name, property.type, property.count);
  }
  table_.find_axes();
  spread_over_range_grid();
  if (vertex_count_ > 0 && extents_["num_cols"] * extents_["num_rows"] == table_.size()) {
    table_.height = extents_["num_rows"];
  }
  return std::move(table_);
}

}  // namespace voxpix::datasets
