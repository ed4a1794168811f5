#include <sys/mman.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>

#include <pcl/io/ply/ply_parser.h>

#include "files/formats/formats.hpp"
#include "files/formats/ply_builder.hpp"
#include "files/text.hpp"

// PCL's PLY parser drives a PlyBuilder. Its PLYReader would allocate whatever the header promises,
// repack colours and lose the faces.
namespace voxpix::datasets {
namespace {

using Parser = pcl::io::ply::ply_parser;
using Scalars = Parser::scalar_property_definition_callbacks_type;
using Lists = Parser::list_property_definition_callbacks_type;

template <class T>
std::function<void(T)> value_callback(PlyBuilder& builder) {
  return [&builder](T value) { builder.add_value(ScalarType::of<T>(), &value); };
}

template <class Length, class T>
void connect_list(PlyBuilder& builder, Lists& lists) {
  lists.get<Length, T>() = [&builder](const std::string&, const std::string& name) {
    const auto property =
        builder.declare_property(name, ScalarType::of<T>(), ScalarType::of<Length>());
    const auto begin = [&builder, property](Length length) {
      builder.begin_list(property, ScalarType::of<Length>(), length);
    };
    return std::make_tuple(begin, value_callback<T>(builder), std::function<void()>());
  };
}

template <class T>
void connect_type(PlyBuilder& builder, Scalars& scalars, Lists& lists) {
  scalars.get<T>() = [&builder](const std::string& element, const std::string& name) {
    builder.declare_property(name, ScalarType::of<T>(), std::nullopt);
    if (element != "camera") return value_callback<T>(builder);
    return std::function<void(T)>([&builder, element, name](T value) {
      builder.add_value(ScalarType::of<T>(), &value);
      builder.note_viewport(element, name, value);
    });
  };
  connect_list<std::uint8_t, T>(builder, lists);
  connect_list<std::uint16_t, T>(builder, lists);
  connect_list<std::uint32_t, T>(builder, lists);
}

template <class... Types>
void connect_types(PlyBuilder& builder, Parser& parser) {
  Scalars scalars;
  Lists lists;
  (connect_type<Types>(builder, scalars, lists), ...);
  parser.scalar_property_definition_callbacks(scalars);
  parser.list_property_definition_callbacks(lists);
}

/// The parser takes the first line's ending for every line's, and reads only named files. So the
/// header of a text PLY with carriage returns is given to it as a copy in memory, with plain
/// endings.
bool parse_any_line_endings(Parser& parser, const InputFile& file) {
  const std::string start = file.text(0, kLongestHeader);
  const std::string header = start.substr(0, start.find("end_header"));
  if (header.find("format ascii") == std::string::npos || start.find('\r') == std::string::npos) {
    return parser.parse(file.path());
  }
  const std::shared_ptr<std::FILE> copy(fdopen(memfd_create("ply", MFD_CLOEXEC), "w"),
                                        [](std::FILE* open) {
                                          if (open != nullptr) std::fclose(open);
                                        });
  if (!copy) throw std::system_error(errno, std::generic_category());
  for (Lines lines(start); lines.next();) fmt::print(copy.get(), "{}\n", lines.line());
  std::fflush(copy.get());
  return parser.parse(fmt::format("/proc/self/fd/{}", fileno(copy.get())));
}

}  // namespace

CloudTable read_ply(const InputFile& file, bool in_doubles) {
  if (file.text(0, 3) != "ply") refuse("it does not start with 'ply', as a PLY file does");
  PlyBuilder builder(file, in_doubles);
  Parser parser;
  bool in_binary_data = false;
  bool ascii = false;
  connect_types<std::int8_t, std::int16_t, std::int32_t, std::uint8_t, std::uint16_t, std::uint32_t,
                float, double>(builder, parser);
  parser.format_callback([&](pcl::io::ply::format_type format, const std::string&) {
    ascii = format == pcl::io::ply::ascii_format;
    if (ascii) builder.set_ascii();
  });
  parser.comment_callback([&](const std::string& line) { builder.comment(line); });
  parser.obj_info_callback([&](const std::string& line) { builder.comment(line); });
  parser.element_definition_callback([&](const std::string& name, std::size_t count) {
    const bool vertex = builder.declare_element(name, count);
    return Parser::element_callbacks_type([&builder, vertex] { builder.begin_element(vertex); },
                                          nullptr);
  });
  parser.end_header_callback([&] {
    builder.end_header();
    in_binary_data = !ascii;
    return !ascii;
  });
  parser.error_callback([&](std::size_t line, const std::string& message) {
    if (in_binary_data) refuse("it is cut short: its header promises more data");
    refuse("line {}: {}", line, excerpt(message));
  });
  if (!parse_any_line_endings(parser, file)) refuse("it is not a valid PLY file");
  if (ascii && builder.has_header()) builder.read_ascii_body();
  return builder.finish();
}

}  // namespace voxpix::datasets
