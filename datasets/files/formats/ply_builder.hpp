#pragma once

#include <map>
#include <optional>
#include <string>

#include "files/cloud_table.hpp"
#include "files/input_file.hpp"
#include "files/text.hpp"

namespace voxpix::datasets {

/// Builds a table from a PLY file's parts, in the order in which a parser meets them. Vertices
/// become points, and other elements are kept as they are.
class PlyBuilder {
 public:
  PlyBuilder(const InputFile& file, bool in_doubles) : file_(file), in_doubles_(in_doubles) {}

  void set_ascii() { is_ascii_ = true; }
  void comment(const std::string& line);
  /// Returns true for the vertices.
  bool declare_element(const std::string& name, std::uint64_t count);
  /// `length_type` makes it a list. Returns the number by which `begin_list` knows it.
  std::size_t declare_property(const std::string& name, ScalarType type,
                               std::optional<ScalarType> length_type);
  void end_header();
  bool has_header() const { return header_ended_; }
  /// In place of the calls below, since PCL's parser is slow on text and takes any word for a
  /// number.
  void read_ascii_body();

  void begin_element(bool vertex);
  void add_value(ScalarType type, const void* value);
  void begin_list(std::size_t property, ScalarType length_type, std::uint32_t length);
  /// PCL writes an organised cloud's shape as its camera's viewport.
  void note_viewport(const std::string& element, const std::string& name, double value);

  CloudTable finish();

 private:
  struct Property {
    std::string name;
    ScalarType type;
    std::optional<ScalarType> length_type;
  };
  struct Element {
    std::string name;
    std::uint64_t count;
    std::vector<Property> properties;
  };

  std::size_t header_bytes() const;
  void read_ascii_row(const Element& element, const Words& words, std::size_t line);
  void spread_over_range_grid();

  const InputFile& file_;
  bool in_doubles_;
  CloudTable table_;
  std::vector<Field> properties_;  // of a vertex; a list's count is known after the first vertex
  std::map<std::string, std::uint64_t> extents_;
  std::vector<Element> elements_;
  bool is_ascii_ = false;
  std::uint64_t body_bytes_ = 0;  // read so far, of a binary file
  std::uint64_t least_bytes_ = 0;
  std::uint64_t vertex_count_ = 0;
  std::uint64_t vertices_begun_ = 0;
  bool in_vertex_ = false;
  bool header_ended_ = false;
};

}  // namespace voxpix::datasets
