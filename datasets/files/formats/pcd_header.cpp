#include "files/formats/pcd_header.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/format.h>

#include "files/text.hpp"

namespace voxpix::datasets {
namespace {

using Entries = std::map<std::string, Words>;

/// Reads up to and including the DATA line.
Entries read_entries(Lines& lines) {
  const Words keywords = {"version", "fields", "columns",   "size",   "type", "count",
                          "width",   "height", "viewpoint", "points", "data"};
  Entries entries;
  Words words;
  while (entries.count("data") == 0) {
    if (!lines.next()) refuse("it is cut short: the header has no DATA line");
    split(lines.line(), words, kMaxValues + 1);
    if (words[0][0] == '#') continue;
    const std::string keyword = lower_case(words[0]);
    if (std::find(keywords.begin(), keywords.end(), keyword) == keywords.end()) {
      refuse("line {} is no part of a PCD header: {}", lines.number(), excerpt(lines.line()));
    }
    entries[keyword == "columns" ? "fields" : keyword].assign(words.begin() + 1, words.end());
  }
  return entries;
}

/// Old headers leave entries out, which then read as `count` times `fallback`.
Words entry(const Entries& entries, const char* keyword, std::size_t count,
            std::string_view fallback) {
  const auto found = entries.find(lower_case(keyword));
  if (found == entries.end()) return Words(count, fallback);
  if (found->second.size() != count) {
    refuse("its {} line has {} values, not {}", keyword, found->second.size(), count);
  }
  return found->second;
}

std::uint64_t whole_number(std::string_view word) {
  const auto number = parse_number<std::uint64_t>(word);
  if (!number) refuse("{} in its header is not a whole number", excerpt(word));
  return *number;
}

void declare_fields(const Entries& entries, CloudTable& table) {
  if (entries.count("fields") == 0) refuse("its header has no FIELDS line");
  const Words& names = entries.at("fields");
  const Words sizes = entry(entries, "SIZE", names.size(), "4");
  const Words kinds = entry(entries, "TYPE", names.size(), "F");
  const Words counts = entry(entries, "COUNT", names.size(), "1");
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto kind = static_cast<char>(std::toupper(static_cast<unsigned char>(kinds[index][0])));
    const ScalarType type{kind, whole_number(sizes[index])};
    const std::uint64_t count = whole_number(counts[index]);
    if (count > 0) table.add_field(std::string(names[index]), type, count);
  }
  table.find_axes();
}

void declare_shape(const Entries& entries, PcdHeader& header) {
  const auto number = [&](const char* keyword, std::uint64_t fallback) {
    const std::string_view word = entry(entries, keyword, 1, "")[0];
    const std::uint64_t value = word.empty() ? fallback : whole_number(word);
    check_point_count(value);
    return value;
  };
  if (entries.count("points") + entries.count("width") == 0) {
    refuse("its header has neither POINTS nor WIDTH");
  }
  const std::uint64_t height = number("HEIGHT", 1);
  const std::uint64_t width = number("WIDTH", number("POINTS", 0));
  header.points = number("POINTS", width * height);
  if (header.points != width * height) {
    refuse("WIDTH {} by HEIGHT {} is not its {} POINTS", width, height, header.points);
  }
  header.table.height = std::max<std::uint64_t>(height, 1);
}

}  // namespace

PcdHeader parse_pcd_header(std::string_view start_of_file) {
  Lines lines(start_of_file);
  const Entries entries = read_entries(lines);
  PcdHeader header;
  declare_fields(entries, header.table);
  declare_shape(entries, header);
  if (entries.count("viewpoint") != 0) {
    header.table.pcd_viewpoint = fmt::to_string(fmt::join(entry(entries, "VIEWPOINT", 7, ""), " "));
  }
  header.encoding = lower_case(entry(entries, "DATA", 1, "")[0]);
  header.bytes = start_of_file.size() - lines.rest().size();
  header.lines = lines.number();
  return header;
}

}  // namespace voxpix::datasets
