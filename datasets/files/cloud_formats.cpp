#include "files/cloud_formats.hpp"

#include <algorithm>
#include <map>

#include "files/formats/formats.hpp"
#include "files/output.hpp"

namespace voxpix::datasets {
namespace {

enum class Format { pcd, ply, bin, csv, spaced_text };

const std::map<std::string, Format>& formats() {
  static const std::map<std::string, Format> by_extension = {
      {".pcd", Format::pcd},         {".ply", Format::ply},         {".bin", Format::bin},
      {".csv", Format::csv},         {".txt", Format::spaced_text}, {".xyz", Format::spaced_text},
      {".asc", Format::spaced_text}, {".pts", Format::spaced_text}};
  return by_extension;
}

/// How to read a format that the commands do not, or else null.
const char* python_route(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".las" || extension == ".laz") {
    return "LAS and LAZ go through Python, by laspy; see examples/register_las.py";
  }
  if (extension == ".bag" || extension == ".db3" || extension == ".mcap") {
    return "ROS bags go through Python, by rosbags; see examples/track_bag.py";
  }
  return nullptr;
}

Format format_of(const std::filesystem::path& path) {
  refuse_python_formats(path);
  if (!has_cloud_extension(path)) refuse("a cloud's name must end in {}", cloud_extensions());
  return formats().at(extension_of(path));
}

CloudTable read_as(Format format, const InputFile& file, const CloudOptions& options) {
  if (format == Format::bin) return read_bin(file, options.bin_floats);
  if (format != Format::pcd && format != Format::ply) return read_text(file, options.columns);
  const auto read = format == Format::pcd ? read_pcd : read_ply;
  try {
    return read(file, false);
  } catch (const NeedsDoubles&) {
    return read(file, true);
  }
}

/// Fields are never among these: a format that cannot hold one is refused.
void tell_what_is_left_out(const std::filesystem::path& path, const CloudTable& table) {
  const Format format = format_of(path);
  const auto tell = [&](const char* what) {
    fmt::print(stderr, "voxpix: {} does not keep the input's {}\n", path.string(), what);
  };
  if (format != Format::ply && !table.ply_other_data.empty()) tell("faces and other elements");
  if (format != Format::pcd && table.pcd_viewpoint != CloudTable().pcd_viewpoint) tell("viewpoint");
  if (format != Format::pcd && format != Format::ply && table.height > 1) tell("rows and columns");
}

void write_as(Format format, std::ostream& file, const CloudTable& table, int bin_floats) {
  if (format == Format::pcd)
    return table.extension == ".pcd" ? write_pcd(file, table)
                                     : write_pcd(file, with_usual_fields(table, true));
  if (format == Format::ply)
    return table.extension == ".ply" ? write_ply(file, table)
                                     : write_ply(file, with_usual_fields(table, false));
  if (format == Format::bin) return write_bin(file, table, bin_floats);
  write_text(file, table, format == Format::csv ? ',' : ' ');
}

}  // namespace

bool has_cloud_extension(const std::filesystem::path& path) {
  return formats().count(extension_of(path)) != 0;
}

std::string cloud_extensions() {
  std::string list;
  for (const auto& format : formats()) list += (list.empty() ? "" : ", ") + format.first;
  return list.replace(list.rfind(','), 1, " or");
}

/// Text files beside binary scans are their poses, times or notes.
std::vector<std::filesystem::path> list_clouds(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files = list_files(path, "clouds", [](const auto& file) {
    return has_cloud_extension(file) || python_route(file) != nullptr;
  });
  if (std::all_of(files.begin(), files.end(), python_route)) {
    naming_file(files[0], [&] { refuse_python_formats(files[0]); });
  }
  files.erase(std::remove_if(files.begin(), files.end(), python_route), files.end());
  const auto is_text = [](const std::filesystem::path& file) {
    const std::string extension = extension_of(file);
    return extension == ".txt" || extension == ".csv";
  };
  if (!std::all_of(files.begin(), files.end(), is_text)) {
    files.erase(std::remove_if(files.begin(), files.end(), is_text), files.end());
  }
  return files;
}

void refuse_python_formats(const std::filesystem::path& path) {
  if (const char* route = python_route(path)) refuse("{}", route);
}

void check_cloud_output(const std::filesystem::path& path, const std::filesystem::path& input) {
  check_output(path);
  naming_file(path, [&] {
    format_of(path);
    if (extension_of(path) == ".pts" && extension_of(input) != ".pts") {
      refuse("a .pts has fixed columns, and is written only from another; write a .xyz");
    }
  });
}

CloudTable read_table(const std::filesystem::path& path, const CloudOptions& options) {
  return naming_file(path, [&] {
    const InputFile file(path);
    CloudTable table = read_as(format_of(path), file, options);
    table.extension = extension_of(path);
    return table;
  });
}

void write_table(const std::filesystem::path& path, const CloudTable& table, int bin_floats) {
  write_whole(path, [&](std::ostream& file) {
    if (table.text.empty()) return write_as(format_of(path), file, table, bin_floats);
    if (table.extension == extension_of(path)) return rewrite_text(file, table);
    write_as(format_of(path), file, with_text_columns(table), bin_floats);
  });
  tell_what_is_left_out(path, table);
}

}  // namespace voxpix::datasets
