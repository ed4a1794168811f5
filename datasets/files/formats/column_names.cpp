#include "files/formats/column_names.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "files/text.hpp"

namespace voxpix::datasets {
namespace {

constexpr std::size_t kLongestName = 64;
constexpr std::string_view kLetters = "xyz";
/// Names for each axis, the surest first.
constexpr std::array<std::array<const char*, 3>, 3> kPlainNames = {
    {{"x", "@(east?(ing)?([ _/]m)|point?(s):0)", "@(e|points_m_xyz:0)"},
     {"y", "@(north?(ing)?([ _/]m)|point?(s):1)", "@(n|points_m_xyz:1)"},
     {"z", "@(@(elev?(ation)|height|alt?(itude)|up)?([ _/]m)|point?(s):2)",
      "@([hu]|points_m_xyz:2)"}}};
/// What is left of the name of a normal, an error, a velocity or an orientation, without its axis.
constexpr const char* kNoPosition =
    "@(@([adgnqrsv]|sd)?(_)|?*[ "
    "_.:]n|*=*|?(*[!a-z])@(norm?(al)?(s)|sigma|std?(dev)|err?(or)|vel?(ocity)|"
    "acc?(el*)|gyr?(o)|ang?(le|ular)|rot?(ation)|orient?(ation)|quat?(ernion)|scale)?([!a-z]*))";

using Columns = std::array<std::vector<std::size_t>, 3>;  // the candidates for each axis

/// As the patterns expect a name.
std::string folded(const std::string& name) { return lower_case(name.substr(0, kLongestName)); }

bool matches(const char* pattern, const std::string& name) {
  return fnmatch(pattern, name.c_str(), FNM_EXTMATCH) == 0;
}

std::optional<Axes> only_choice(const Columns& columns) {
  Axes axes{};
  for (int axis = 0; axis < 3; ++axis) {
    if (columns[axis].size() != 1) return std::nullopt;
    axes[axis] = columns[axis][0];
  }
  return axes;
}

/// By what is left of a name without the axis, which starts it or ends a word of it.
std::map<std::string, Columns> families_of(const Names& names) {
  std::map<std::string, Columns> families;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string name = folded(names[column]);
    for (std::size_t at = 0; at < name.size(); ++at) {
      const std::size_t axis = kLetters.find(name[at]);
      const bool ends_word = std::isalpha(static_cast<unsigned char>(name[at + 1])) == 0;
      if (axis == std::string_view::npos || !(at == 0 || ends_word)) continue;
      const std::string stem = name.substr(0, at) + name.substr(at + 1);
      if (!matches(kNoPosition, stem)) families[stem][axis].push_back(column);
    }
  }
  return families;
}

/// For each axis, the columns that have the surest of its plain names.
Columns plainly_named(const Names& names) {
  Columns columns;
  for (int axis = 0; axis < 3; ++axis) {
    for (const char* pattern : kPlainNames[axis]) {
      for (std::size_t column = 0; column < names.size(); ++column) {
        if (matches(pattern, folded(names[column]))) columns[axis].push_back(column);
      }
      if (!columns[axis].empty()) break;
    }
  }
  return columns;
}

}  // namespace

std::optional<Axes> axes_among(const Names& names) {
  const Columns plain = plainly_named(names);
  if (const auto axes = only_choice(plain)) return axes;
  std::vector<Axes> whole;
  Columns mixed = plain;  // as in utm_x, utm_y and elevation
  for (const auto& [stem, columns] : families_of(names)) {
    if (const auto axes = only_choice(columns)) whole.push_back(*axes);
    for (int axis = 0; axis < 3 && matches("@(*[ _.:]|[ _/]m)", stem); ++axis) {
      if (!plain[axis].empty()) continue;
      mixed[axis].insert(mixed[axis].end(), columns[axis].begin(), columns[axis].end());
    }
  }
  if (whole.empty()) return only_choice(mixed);
  return whole.size() == 1 ? std::optional(whole[0]) : std::nullopt;
}

bool has_axis_out_of_place(const Names& names, int min_named) {
  const Columns columns = plainly_named(names);
  int named = 0;
  bool out_of_place = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (columns[axis].empty()) continue;
    ++named;
    out_of_place = out_of_place || columns[axis][0] != axis;
  }
  return out_of_place && named >= min_named;
}

bool is_usual_column(const std::string& name) {
  return matches(
      "@([int]|no|nr|idx|index|name|*id|*time*|*stamp*|intensity|reflect*|ring|range|label)",
      folded(name));
}

bool starts_with_other_quantities(const Names& names, int min_named) {
  const auto is_other = [](const std::string& name) {
    return is_time_or_degrees(name) ||
           matches(
               "@(r|rho|radius|range|dist?(ance)|az?(im?(uth))|bearing|angle|theta|phi|yaw|pitch|"
               "row|col?(umn)|[uv]|id|index|ring|intensity)?(_*)",
               folded(name));
  };
  return names.size() >= 3 &&
         std::count_if(names.begin(), names.begin() + 3, is_other) >= min_named;
}

bool is_time_or_degrees(const std::string& name) {
  return matches("@(t|*time|*stamp|?(*_)@(lat?(itude)|lng|lon?(g?(itude))))?([ _]*)", folded(name));
}

bool is_float_in_pcl(const std::string& name) {
  return matches("@(intensity|curvature|range|strength|confidence|radius|@(n|normal_|vp_)[xyz])",
                 folded(name));
}

std::optional<Axes> normals_among(const Names& names) {
  // The surest come first. The axis is the one of x, y and z, or of 0, 1 and 2, in the name.
  for (const char* pattern : {"@(n|norm?(al)?(s))?([ _.:])[xyz]", "[xyz]?([ _.:])normal?(s)",
                              "?(*[ _.:])@(n[xyz]|norm?(al)?(s)?([ _.:])[xyz012])"}) {
    Columns columns;
    for (std::size_t column = 0; column < names.size(); ++column) {
      const std::string name = folded(names[column]);
      if (!matches(pattern, name)) continue;
      const char axis = name[name.find_last_of("xyz012")];
      columns[axis - (axis >= 'x' ? 'x' : '0')].push_back(column);
    }
    if (const auto normals = only_choice(columns)) return normals;
  }
  // Of `normal[0]` and `normal (x)`, the brackets are lost as a unit's.
  const auto first = std::search_n(
      names.begin(), names.end(), 3, "norm?(al)?(s)",
      [](const std::string& name, const char* pattern) { return matches(pattern, folded(name)); });
  const std::size_t at = first - names.begin();
  return first == names.end() ? std::nullopt : std::optional(Axes{at, at + 1, at + 2});
}

}  // namespace voxpix::datasets
