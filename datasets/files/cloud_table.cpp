#include "files/cloud_table.hpp"

#include <algorithm>

#include "files/text.hpp"

namespace voxpix::datasets {

void check_point_count(std::uint64_t points) {
  if (points > kMaxPoints) refuse("{} points are past the limit of {}", points, kMaxPoints);
}

void CloudTable::add_field(std::string name, ScalarType type, std::size_t count) {
  type.visit([](auto) {});
  if (count > kMaxValues || fields.size() == kMaxValues) {
    refuse("a point has more than {} values, which is the limit", kMaxValues);
  }
  fields.push_back({std::move(name), type, count, stride});
  stride += fields.back().bytes();
}

void CloudTable::find_axes() {
  for (int which = 0; which < 3; ++which) {
    const std::string name(1, "xyz"[which]);
    const auto matches = [&](const Field& field) { return lower_case(field.name) == name; };
    const auto found = std::count_if(fields.begin(), fields.end(), matches);
    if (found != 1) refuse("it has {} field named {}", found == 0 ? "no" : "more than one", name);
    axes[which] = std::find_if(fields.begin(), fields.end(), matches) - fields.begin();
    if (axis(which).count != 1) refuse("its field {} is not a single number", name);
  }
}

Position CloudTable::position(std::size_t index) const {
  const auto along = [&](int which) {
    return load_double(point(index) + axis(which).offset, axis(which).type);
  };
  return {along(0), along(1), along(2)};
}

void CloudTable::set_position(std::size_t index, const Position& position) {
  for (int which = 0; which < 3; ++which) {
    store_double(point(index) + axis(which).offset, axis(which).type, position[which]);
  }
}

std::optional<Axes> normals_of(const std::vector<Field>& fields) {
  Names names;
  names.reserve(fields.size());
  for (const Field& field : fields)
    names.push_back(field.type.kind == 'F' && field.count == 1 ? field.name : "");
  return normals_among(names);
}

void CloudTable::widen_for(const std::function<Position(const Position&)>& move) {
  constexpr double kStray = 1e12;     // a driver's mark for no return, such as FLT_MAX
  constexpr double kMaxScan = 250e3;  // a lidar's range in millimetres, and less than UTM's figures
  bool fits = true;
  double before = 0, after = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    const Position old = position(index);
    const double distance = Eigen::Vector3d(old.data()).norm();
    if (!(distance < kStray)) continue;
    const Position moved = move(old);
    fits = fits && fits_floats(moved);
    before = std::max(before, distance);
    after = std::max(after, Eigen::Vector3d(moved.data()).norm());
  }
  // A scan that stays about where it was is rounded no more than it was already.
  if (fits || after <= std::min(2 * before, kMaxScan)) return;
  for (const std::size_t which : axes) {
    if (!fields[which].type.is<double>()) widen_to_double(which);
  }
}

void CloudTable::turn_normals(const Pose& pose) {
  const auto normals = normals_of(fields);
  for (std::size_t index = 0; normals && index < size(); ++index) {
    Eigen::Vector3d normal;
    const auto field = [&](int axis) -> const Field& { return fields[(*normals)[axis]]; };
    for (int axis = 0; axis < 3; ++axis)
      normal[axis] = load_double(point(index) + field(axis).offset, field(axis).type);
    normal = pose.linear() * normal;
    for (int axis = 0; axis < 3; ++axis)
      store_double(point(index) + field(axis).offset, field(axis).type, normal[axis]);
  }
}

void CloudTable::widen_to_double(std::size_t which) {
  const Field old = fields[which];
  const std::size_t growth = sizeof(double) - old.type.size;
  std::vector<char> wider(size() * (stride + growth));
  for (std::size_t index = 0; index < size(); ++index) {
    const char* from = point(index);
    char* value = std::copy_n(from, old.offset, &wider[index * (stride + growth)]);
    store(value, load_double(from + old.offset, old.type));
    std::copy(from + old.offset + old.bytes(), from + stride, value + sizeof(double));
  }
  data = std::move(wider);
  stride += growth;
  fields[which].type = ScalarType::of<double>();
  for (std::size_t later = which + 1; later < fields.size(); ++later) {
    fields[later].offset += growth;
  }
}

std::vector<Field> CloudTable::plain_fields() const {
  constexpr auto kByte = ScalarType::of<std::uint8_t>();
  std::vector<Field> plain;
  for (const Field& field : fields) {
    if ((field.name == "rgb" || field.name == "rgba") && field.type.size == 4 && field.count == 1) {
      plain.push_back({"red", kByte, 1, field.offset + 2});
      plain.push_back({"green", kByte, 1, field.offset + 1});
      plain.push_back({"blue", kByte, 1, field.offset});
      if (field.name == "rgba") plain.push_back({"alpha", kByte, 1, field.offset + 3});
    } else if (field.name != "_") {
      plain.push_back(field);
    }
  }
  return plain;
}

}  // namespace voxpix::datasets
