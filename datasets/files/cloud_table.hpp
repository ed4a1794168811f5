#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <voxpix/pose.hpp>

#include "files/formats/column_names.hpp"
#include "files/scalar_type.hpp"

namespace voxpix::datasets {

constexpr std::uint64_t kMaxPoints = 500'000'000;
constexpr std::size_t kMaxValues = 4096;  // of one point

/// Throws the cause if a file holds, or promises, too many points.
void check_point_count(std::uint64_t points);

using Position = std::array<double, 3>;

inline bool is_finite(const Position& position) {
  return std::isfinite(position[0]) && std::isfinite(position[1]) && std::isfinite(position[2]);
}

/// Whether a float holds a length to 0.1 mm.
inline bool fits_a_float(double metres) {
  return !std::isfinite(metres) || std::abs(metres - static_cast<float>(metres)) <= 1e-4;
}

inline bool fits_floats(const Position& position) {
  return fits_a_float(position[0]) && fits_a_float(position[1]) && fits_a_float(position[2]);
}

struct Field {
  std::string name;
  ScalarType type;
  std::size_t count = 1;
  std::size_t offset = 0;

  std::size_t bytes() const { return count * type.size; }
  bool is_float_axis() const {
    return type.is<float>() && name.size() == 1 && std::strchr("xyzXYZ", name[0]) != nullptr;
  }
};

/// Which of them are a normal, in floating point.
std::optional<Axes> normals_of(const std::vector<Field>& fields);

/// Thrown where text declared as float holds a coordinate, such as UTM's, that needs a double.
struct NeedsDoubles {};

/// Every point of a file, finite or not, with all its fields packed as in a binary PCD.
struct CloudTable {
  std::vector<Field> fields;
  Axes axes{0, 1, 2};  ///< Which fields are x, y and z
  std::size_t stride = 0;
  std::vector<char> data;
  std::size_t height = 1;  ///< The rows of an organised cloud

  // What only an output in the input's own format can hold.
  std::string extension;
  std::string pcd_viewpoint = "0 0 0 1 0 0 0";
  std::string ply_comments;
  std::string ply_other_header;  ///< Faces and other elements, as in a little-endian file
  std::vector<char> ply_other_data;
  std::string text;  ///< A text file whole; only its coordinates and normals are in `data`
  std::optional<Axes> text_columns;  ///< As the user gave them

  void add_field(std::string name, ScalarType type, std::size_t count = 1);
  /// Sets `axes` by the fields' names, or throws the cause.
  void find_axes();
  /// `which` is a field of one number.
  void widen_to_double(std::size_t which);

  std::size_t size() const { return data.size() / stride; }
  char* point(std::size_t index) { return data.data() + index * stride; }
  const char* point(std::size_t index) const { return data.data() + index * stride; }
  const Field& axis(int which) const { return fields[axes[which]]; }
  Position position(std::size_t index) const;

  /// The fields as formats other than PCD have them: no padding, and colours unpacked.
  std::vector<Field> plain_fields() const;

  /// Makes the coordinates doubles if floats would round a position that `move` gives.
  void widen_for(const std::function<Position(const Position&)>& move);
  void turn_normals(const Pose& pose);

  /// Replaces each finite position by `move(position)`, in order, and returns how many. Integer
  /// coordinates become doubles.
  template <class Move>
  std::size_t move_points(Move move) {
    for (const std::size_t which : axes) {
      if (fields[which].type.kind != 'F') widen_to_double(which);
    }
    std::size_t moved = 0;
    for (std::size_t index = 0; index < size(); ++index) {
      const Position old = position(index);
      if (!is_finite(old)) continue;
      set_position(index, move(old));
      ++moved;
    }
    return moved;
  }

 private:
  void set_position(std::size_t index, const Position& position);
};

}  // namespace voxpix::datasets
