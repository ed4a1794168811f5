#include <algorithm>

#include "files/formats/formats.hpp"
#include "files/text.hpp"

namespace voxpix::datasets {
namespace {

template <class Test>
bool holds_for_all(const CloudTable& table, const Field& field, Test test) {
  for (std::size_t index = 0; index < table.size(); ++index) {
    if (!test(load_double(table.point(index) + field.offset, field.type))) return false;
  }
  return true;
}

/// PCL before 1.15 loads doubles as zeros, so they stay only where a float fails the test.
bool narrows(const CloudTable& table, const Field& field, bool (*test)(double) = fits_a_float) {
  return field.type.is<double>() && field.count == 1 && holds_for_all(table, field, test);
}

/// Blue, green, red and perhaps alpha, if they are bytes; or else nothing.
std::vector<Field> colour_of(const CloudTable& table, const std::vector<Field>& fields) {
  std::vector<Field> channels;
  for (const std::string name : {"blue", "green", "red", "alpha"}) {
    const auto found = std::find_if(fields.begin(), fields.end(), [&](const Field& field) {
      const std::string own = lower_case(field.name);
      return field.count == 1 && (own == name || (name != "alpha" && own == name.substr(0, 1)));
    });
    const auto is_byte = [](double value) {
      return value >= 0 && value <= 255 && value == std::trunc(value);
    };
    if (found == fields.end() || !holds_for_all(table, *found, is_byte)) break;
    channels.push_back({name, found->type, 1, found->offset});
  }
  return channels.size() >= 3 ? channels : std::vector<Field>();
}

}  // namespace

bool float_keeps_digits(double value) {
  constexpr double kNegligible = 1e-8;  // 10 ns, or 1 mm of latitude
  const auto narrow = static_cast<float>(value);
  return !(std::abs(value - narrow) > kNegligible) ||
         (fits_a_float(value) && parse_number<double>(fmt::format("{}", narrow)) == value);
}

CloudTable with_usual_fields(const CloudTable& table, bool for_pcd) {
  constexpr auto kByte = ScalarType::of<std::uint8_t>();
  std::vector<Field> fields = table.plain_fields();
  const std::vector<Field> colour = colour_of(table, fields);
  const auto is_colour = [&](const Field& field) {
    return std::any_of(colour.begin(), colour.end(),
                       [&](const Field& each) { return each.offset == field.offset; });
  };
  fields.erase(std::remove_if(fields.begin(), fields.end(), is_colour), fields.end());
  if (const auto normals = normals_of(fields)) {
    for (int axis = 0; axis < 3; ++axis)
      fields[(*normals)[axis]].name = std::string(for_pcd ? "normal_" : "n") + "xyz"[axis];
  }
  const bool axes_fit = narrows(table, table.axis(0)) && narrows(table, table.axis(1)) &&
                        narrows(table, table.axis(2));

  CloudTable usual;
  usual.height = table.height;
  std::vector<std::pair<Field, Field>> copies;  // from, and to
  for (Field field : fields) {
    bool is_axis = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (field.offset != table.axis(axis).offset) continue;
      usual.axes[axis] = usual.fields.size();
      field.name = "xyz"[axis];
      is_axis = true;
    }
    const auto test = is_float_in_pcl(field.name) ? fits_a_float : float_keeps_digits;
    const bool narrow = is_axis ? axes_fit : narrows(table, field, test);
    usual.add_field(field.name, narrow ? ScalarType::of<float>() : field.type, field.count);
    copies.emplace_back(field, usual.fields.back());
  }
  // A PCD packs the channels, blue first, into a field that it calls a float unless it has alpha.
  if (for_pcd && colour.size() == 3) usual.add_field("rgb", ScalarType::of<float>());
  if (for_pcd && colour.size() == 4) usual.add_field("rgba", ScalarType::of<std::uint32_t>());
  for (std::size_t at = 0; at < colour.size(); ++at) {
    const Field& channel = colour[for_pcd || at == 3 ? at : 2 - at];
    if (!for_pcd) usual.add_field(channel.name, kByte);
    copies.emplace_back(channel,
                        Field{"", kByte, 1, usual.fields.back().offset + (for_pcd ? at : 0)});
  }

  usual.data.resize(table.size() * usual.stride);
  for (std::size_t index = 0; index < table.size(); ++index) {
    for (const auto& [from, to] : copies) {
      const char* value = table.point(index) + from.offset;
      char* place = usual.point(index) + to.offset;
      if (from.bytes() == to.bytes()) {
        std::copy_n(value, to.bytes(), place);
      } else {
        store_double(place, to.type, load_double(value, from.type));
      }
    }
  }
  return usual;
}

}  // namespace voxpix::datasets
